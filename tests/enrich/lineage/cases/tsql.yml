top:
  sql: select top (3) with ties id from sales order by amount desc
  columns: {id: =sales.id}
  filter: sales.amount
offset and fetch:
  sql: select id from sales order by day offset 1 rows fetch next 2 rows only
  columns: {id: =sales.id}
  filter: sales.day
openjson with columns:
  sql: select j.*, k.[key] from docs cross apply openjson(body, '$.a') with (sku varchar(9) '$.s', qty int) j outer apply openjson(tags) k
  columns: {sku: docs.body, qty: docs.body, key: docs.tags}
string split:
  sql: select value as part from shops cross apply string_split(name, ',')
  columns: {part: shops.name}
apply of values:
  sql: select v.x, (select max(n) from (values (shop_id), (boss_id)) t (n)) as m from shops cross apply (values (name), (city)) v (x)
  columns: {x: shops.name shops.city, m: shops.shop_id shops.boss_id}
convert is a cast:
  sql: select convert(int, amount) as amount, try_convert(date, day) as d, datepart(day, getdate()) as p, datename(day, getdate()) as q, datediff_big(day, 0, getdate()) as r, datetrunc(day, getdate()) as s from sales
  columns: {amount: =sales.amount, d: =sales.day, p: "", q: "", r: "", s: ""}
convert with a style formats:
  sql: select convert(varchar(7), day, 120) as month from sales
  columns: {month: sales.day}
for xml:
  sql: select stuff((select ',' + kind from sales s where s.shop_id = h.shop_id for xml path('')), 1, 1, '') as kinds from shops h
  columns: {kinds: sales.kind}
  filter: sales.shop_id shops.shop_id
pivot:
  sql: select p.shop_id, [a] from (select shop_id, kind, amount from sales) s pivot (sum(amount) for kind in ([a], [b])) p
  columns: {shop_id: =sales.shop_id, a: sales.amount sales.kind}
  group: sales.shop_id
unpivot:
  sql: select u.field, u.txt from shops unpivot (txt for field in ([name], [city])) u
  columns: {field: "", txt: shops.name shops.city}
recursion:
  sql: with r (k, n) as (select shop_id, 0 from shops union all select s.boss_id, n + 1 from r join shops s on s.shop_id = r.k) select k from r option (maxrecursion 9)
  columns: {k: =shops.shop_id =shops.boss_id}
  join: shops.shop_id shops.boss_id
a string as an alias:
  sql: select 'the kind' = kind from sales
  columns: {the kind: =sales.kind}
a method of a subquery:
  sql: select (select ',' + name from shops for xml path(''), type).value('.', 'nvarchar(max)') as names
  columns: {names: shops.name}
the nodes of an XML column:
  sql: select t.item.value('@sku', 'int') as sku from docs d cross apply d.body.nodes('/item') as t (item)
  columns: {sku: docs.body}

a column as the format, and a table without its schema:
  sql: select format(day, kind) as a from db..sales
  columns: {a: sales.day sales.kind}

a bucket's unit, beside a column of its name:
  sql: select date_bucket(month, 1, day) as bucket from (select kind as month, day from sales) as s
  columns: {bucket: sales.day}
