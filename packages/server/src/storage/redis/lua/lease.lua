-- Takes or renews a lease and returns 1, unless another owner has it. A length of 0 gives it up.
local lease = KEYS[1]
local owner, length_ms = ARGV[1], ARGV[2]

local current = redis.call('GET', lease)
if current and current ~= owner then return 0 end
if length_ms == '0' then redis.call('DEL', lease) else redis.call('SET', lease, owner, 'PX', length_ms) end
return 1
