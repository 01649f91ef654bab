group concat and having on an alias:
  sql: select `kind`, group_concat(id order by day separator ',') as ids from sales group by 1 having ids <> ''
  columns: {kind: =sales.kind, ids: sales.id sales.day}
  group: sales.kind
  filter: sales.id sales.day
JSON arrows:
  sql: select upper(body->>'$.a') as a, concat(body->'$.b', '') as b from docs
  columns: {a: docs.body, b: docs.body}
