except takes values from the left and filters by both:
  sql: select shop_id from sales except select boss_id from shops where city = 'x'
  columns: {shop_id: =sales.shop_id}
  filter: sales.shop_id shops.boss_id shops.city
intersect:
  sql: select id from sales intersect select shop_id from refunds
  columns: {id: =sales.id =refunds.shop_id}
  filter: sales.id refunds.shop_id
order by without a limit is a mention:
  sql: select id from sales order by day
  columns: {id: =sales.id}
  mention: sales.day
order by under a limit prefers the alias:
  sql: select amount as day, id from sales order by day, 2, lower(kind) limit 3
  columns: {day: =sales.amount, id: =sales.id}
  filter: sales.amount sales.id sales.kind
fetch first:
  sql: select id from (select * from sales order by day fetch first 2 rows only) s
  columns: {id: =sales.id}
  filter: sales.day
limit on a union:
  sql: select id, amount from sales union all select id, total from refunds order by amount limit 5
  columns: {id: =sales.id =refunds.id, amount: =sales.amount =refunds.total}
  filter: sales.amount refunds.total
distinct on:
  sql: select distinct on (shop_id) amount from sales order by shop_id, day desc
  columns: {amount: =sales.amount}
  filter: sales.shop_id sales.day
distinct shapes rows and is no filter:
  sql: select kind from (select distinct kind, day from sales) s
  columns: {kind: =sales.kind}
  mention: sales.kind sales.day
rollup, cube and grouping sets:
  sql: select kind, grouping(day) as g, sum(amount) as s from sales group by rollup (kind), cube (id), grouping sets ((day, shop_id), ())
  columns: {kind: =sales.kind, g: sales.day, s: sales.amount}
  group: sales.kind sales.id sales.day sales.shop_id
group by prefers the column to the alias:
  sql: select max(amount) as kind, date_trunc('month', day) as month from sales group by kind, month
  columns: {kind: sales.amount, month: sales.day}
  group: sales.kind sales.day
left using with two keys:
  sql: select * from sales left join refunds using (shop_id, id)
  columns: {shop_id: =sales.shop_id, id: =sales.id, day: =sales.day, kind: =sales.kind, amount: =sales.amount, reason: =refunds.reason, total: =refunds.total}
  join: sales.id sales.shop_id refunds.id refunds.shop_id
right using:
  sql: select shop_id, sales.shop_id as own from sales right join shops using (shop_id)
  columns: {shop_id: =shops.shop_id, own: =sales.shop_id}
  join: sales.shop_id shops.shop_id
three full joins:
  sql: select shop_id from sales full join shops using (shop_id) full join refunds using (shop_id)
  columns: {shop_id: sales.shop_id shops.shop_id refunds.shop_id}
  join: sales.shop_id shops.shop_id refunds.shop_id
joins in parentheses:
  sql: select s.id, city, reason from sales s left join (shops h join refunds r on r.shop_id = h.boss_id) on h.shop_id = s.shop_id
  columns: {id: =sales.id, city: =shops.city, reason: =refunds.reason}
  join: sales.shop_id shops.shop_id shops.boss_id refunds.shop_id
a join in parentheses with an alias:
  sql: select j.city, j.total from ((shops join refunds using (shop_id)) cross join (select 1 as one) o) j
  columns: {city: =shops.city, total: =refunds.total}
  join: shops.shop_id refunds.shop_id
a join on the right of a join:
  sql: select city, total from sales s join shops h join refunds r on r.id = h.boss_id on s.id = h.shop_id
  columns: {city: =shops.city, total: =refunds.total}
  join: sales.id shops.shop_id shops.boss_id refunds.id
exists with a star:
  sql: select name from shops h where not exists (select * from sales where sales.shop_id = h.shop_id)
  columns: {name: =shops.name}
  filter: sales.shop_id shops.shop_id
  mention: ""
exists and in as values:
  sql: select exists (select total from refunds where id = boss_id) as a, shop_id in (select id from sales) as b from shops
  columns: {a: "", b: shops.shop_id sales.id}
  filter: refunds.id shops.boss_id
any and a row comparison:
  sql: select id from sales where amount > any (select total from refunds) and (shop_id, kind) in (select boss_id, city from shops)
  columns: {id: =sales.id}
  filter: sales.amount refunds.total sales.shop_id sales.kind shops.boss_id shops.city
an inner name hides the outer one:
  sql: select (select max(id) + max(amount) from refunds) as m from sales
  columns: {m: refunds.id sales.amount}
a subquery whose column is dropped decides nothing:
  sql: with c as (select id, (select max(total) from refunds where reason = kind) as m from sales) select id from c
  columns: {id: =sales.id}
  mention: refunds.total refunds.reason sales.kind
a window inside case:
  sql: select case when row_number() over (partition by shop_id order by day) = 1 then amount end as a from sales
  columns: {a: sales.shop_id sales.day sales.amount}
ordered aggregates:
  sql: select string_agg(kind, ',' order by day) as a, percentile_cont(0.5) within group (order by amount) as b from sales
  columns: {a: sales.kind sales.day, b: sales.amount}
whole rows:
  sql: select to_jsonb(h) as a, (h).city as b, count(h.*) over () as c from shops h
  columns: {a: shops.shop_id shops.name shops.city shops.boss_id, b: =shops.city, c: ""}
array of a select:
  sql: select array(select reason from refunds r where r.id = s.id) as a from sales s
  columns: {a: refunds.reason}
  filter: refunds.id sales.id
with ordinality:
  sql: select t.tag, t.n, e.key, value from docs, unnest(tags) with ordinality t (tag, n), jsonb_each(body) e
  columns: {tag: docs.tags, n: docs.tags, key: docs.body, value: docs.body}
lateral unnest with ordinality:
  sql: select tag, n from docs left join lateral unnest(tags) with ordinality t (tag, n) on true
  columns: {tag: docs.tags, n: docs.tags}
a record set:
  sql: select r.* from docs, lateral jsonb_to_recordset(body -> 'rows') as r (sku text, qty int)
  columns: {sku: docs.body, qty: docs.body}
the JSON arrow inside a function:
  sql: select coalesce(body -> 'a' ->> 'b', 'x') as a, jsonb_typeof(body -> 0) as b from docs
  columns: {a: docs.body, b: docs.body}
a series from columns:
  sql: select n from sales, generate_series(1, shop_id) n
  columns: {n: sales.shop_id}
lateral values:
  sql: select v.label, v.n from shops cross join lateral (values ('a', shop_id), (city, boss_id)) v (label, n)
  columns: {label: shops.city, n: shops.shop_id shops.boss_id}
recursive columns that feed each other:
  sql: |
    with recursive r (a, b, c, n) as (
        select id, shop_id, 0, 1 from sales union all select b, a, a, n + 1 from r where n < 3
    )
    select c, n from r
  columns: {c: =sales.id =sales.shop_id, n: ""}
a CTE that reads the table of its own name:
  sql: with sales as (select id from sales where kind = 'a' union all select id from refunds) select * from sales
  columns: {id: =sales.id =refunds.id}
  filter: sales.kind
names that Postgres chooses:
  sql: select max, id, count from (select max(amount), id::text, count(*) from sales group by id) s
  columns: {max: sales.amount, id: =sales.id, count: ""}
  group: sales.id
a date part that is also a column:
  sql: select extract(day from now()) as a, interval '1' day as b, date_part('day', day) as c from sales
  columns: {a: "", b: "", c: sales.day}
a column qualified by its schema:
  sql: select raw.sales.id, db.raw.sales.kind from db.raw.sales
  columns: {id: =sales.id, kind: =sales.kind}
a union of a copy and a calculation:
  sql: select amount::int as x from sales union select -total from refunds union all select null
  columns: {x: =sales.amount refunds.total}
having with a subquery:
  sql: select kind from sales group by 1 having sum(amount) > (select avg(total) from refunds)
  columns: {kind: =sales.kind}
  group: sales.kind
  filter: sales.amount refunds.total
rows from:
  sql: select a, b from docs, rows from (unnest(tags), generate_series(1, id)) z (a, b)
  columns: {a: docs.tags, b: docs.id}
a CTE that reads a later one:
  sql: with recursive b as (select id as k from a), a as (select id from sales) select k from b
  columns: {k: =sales.id}
a series between subqueries:
  sql: select d.d::date from generate_series((select min(day) from sales), now(), '1 day') d
  columns: {d: sales.day}
a JSON key that is a column, inside a function:
  sql: select jsonb_typeof(body -> id) as t from docs
  columns: {t: docs.body docs.id}
a unit of time that is a column:
  sql: select date_trunc(kind, day) as a, date_trunc('day', day) as b from sales
  columns: {a: sales.kind sales.day, b: sales.day}
