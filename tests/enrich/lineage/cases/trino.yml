a map with ordinality:
  sql: select k, v, n from docs cross join unnest(cast(body as map(varchar, varchar))) with ordinality as t (k, v, n)
  columns: {k: docs.body, v: docs.body, n: docs.body}
an array of rows beside another array:
  sql: select s, q, tag from docs cross join unnest(lines, tags) as t (s, q, tag)
  columns: {s: docs.lines, q: docs.lines, tag: docs.tags}
a sequence:
  sql: select d from unnest(sequence(1, 9)) as t (d)
  columns: {d: ""}
lambdas:
  sql: select reduce(tags, 0, (id, x) -> id + x, body -> body) as a, try(owner.first) as b from docs
  columns: {a: docs.tags, b: docs.owner}
a row cast to other names:
  sql: select r.x from (select cast(row(kind, id) as row(x varchar, y int)) as r from sales)
  columns: {x: =sales.kind}
a map beside an array:
  sql: select k, v, tag from docs cross join unnest(body, tags) as t (k, v, tag)
  columns: {k: docs.body, v: docs.body, tag: docs.tags}
one input of unknown width:
  sql: select s, k, v from docs cross join unnest(lines, split_to_map(tags, ',', '=')) as t (s, q, k, v)
  columns: {s: docs.lines, k: docs.tags, v: docs.tags}

a column as the unit of time:
  sql: select date_trunc(s.month, day) as a, date_diff(month, day, day) as b from (select kind as month, day from sales) s
  columns: {a: sales.kind sales.day, b: sales.kind sales.day}
