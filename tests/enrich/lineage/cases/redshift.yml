nested navigation:
  sql: select l.sku, i, p as part from docs d, d.lines as l at i, l.parts p
  columns: {sku: docs.lines, i: docs.lines, part: docs.lines}
unpivot of an object:
  sql: select k, v from docs d, unpivot d.body as v at k
  columns: {k: docs.body, v: docs.body}
date parts that are also columns:
  sql: select dateadd(day, 1, getdate()) as a, datediff(day, day, sysdate) as b, date_part(day, getdate()) as c from sales
  columns: {a: "", b: sales.day, c: ""}
exclude after the select list:
  sql: select *, 1 as one exclude (name, city) from shops
  columns: {shop_id: =shops.shop_id, boss_id: =shops.boss_id, one: ""}
the deduplicate macro:
  sql: with row_numbered as (select _inner.*, row_number() over (partition by city order by name) as rn from shops as _inner) select distinct data.name from shops as data natural join row_numbered where row_numbered.rn = 1
  columns: {name: =shops.name}
  join: shops.shop_id shops.name shops.city shops.boss_id
  filter: shops.city shops.name

a column as the unit of date_trunc alone:
  sql: select date_trunc(month, day) as a, dateadd(month, 1, day) as b from (select kind as month, day from sales) s
  columns: {a: sales.kind sales.day, b: sales.day}
