-- Drops what lies before an id, if that very id is there.
local journal = KEYS[1]
local covered = ARGV[1]

if contains(journal, covered) then redis.call('XTRIM', journal, 'MINID', stream_id_of(covered)) end
