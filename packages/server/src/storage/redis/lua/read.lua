-- Returns a page of the entries after an id ('' for the start), and the size of the next entry (-1 at the end).
-- Returns nil if that id is not in the journal.
local journal = KEYS[1]
local after, entries_left, bytes_left = ARGV[1], tonumber(ARGV[2]), tonumber(ARGV[3])

if after ~= '' and not contains(journal, after) then return nil end

local page = {}
local from = after == '' and '-' or '(' .. stream_id_of(after)
while true do
  -- A few at a time, since their sizes are not known until they are in memory.
  local entries = redis.call('XRANGE', journal, from, '+', 'COUNT', 8)
  if #entries == 0 then return { page, -1 } end
  for _, entry in ipairs(entries) do
    local payload = payload_of(entry)
    if entries_left == 0 or #payload > bytes_left then return { page, #payload } end
    entries_left, bytes_left = entries_left - 1, bytes_left - #payload
    page[#page + 1] = { id_of(entry), previous_of(entry), payload }
  end
  from = '(' .. entries[#entries][1]
end
