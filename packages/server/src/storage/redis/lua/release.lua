-- Lets a journal expire, if a snapshot covers all of it. Any other holder's next check takes that back.
local journal = KEYS[1]
local covered, expiry_ms = ARGV[1], ARGV[2]

if head_of(journal) == covered then redis.call('PEXPIRE', journal, expiry_ms) end
