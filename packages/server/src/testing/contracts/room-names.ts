/** Names that a store might confuse with one another, or fail on. */
export const AWKWARD_ROOM_NAMES = [
  ...['a', 'A', 'a/', '/a', 'a/b', 'a//b', 'a%2Fb', 'a_2fb', 'a b', 'a+b', 'a ', 'a?b#c&name=d', 'a\\b', 'a.snapshot'],
  ...[
    '100%',
    '日本',
    '\ufeffa',
    '__proto__',
    'name[0]',
    'x'.repeat(200),
    'x'.repeat(256),
    '%'.repeat(256),
    '😀'.repeat(64),
  ],
]
