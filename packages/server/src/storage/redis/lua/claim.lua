-- Marks a journal as held and returns 1, if it was neither held nor released.
local journal, held = KEYS[1], KEYS[2]
local held_ms = ARGV[1]

local NO_EXPIRY = -1
if redis.call('PTTL', journal) ~= NO_EXPIRY then return 0 end
return redis.call('SET', held, '', 'PX', held_ms, 'NX') and 1 or 0
