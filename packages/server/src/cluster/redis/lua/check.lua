-- Holds the journal, and returns its last id and the number of followers.
local journal, held = KEYS[1], KEYS[2]
local channel, held_ms = ARGV[1], ARGV[2]

hold(journal, held, held_ms)
return { head_of(journal), redis.call('PUBSUB', 'NUMSUB', channel)[2] }
