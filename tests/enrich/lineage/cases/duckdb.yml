from first:
  sql: "from sales select id, twice: amount * 2 where kind = 'a'"
  columns: {id: =sales.id, twice: sales.amount}
  filter: sales.kind
columns by pattern:
  sql: select columns('_id$') from shops
  columns: {shop_id: =shops.shop_id, boss_id: =shops.boss_id}
an expression over columns:
  sql: select max(columns(* exclude (name, city))) from shops
  columns: {shop_id: shops.shop_id, boss_id: shops.boss_id}
columns renamed by a group:
  sql: select columns('(.*)_id') as 'the_\1' from shops
  columns: {the_shop: =shops.shop_id, the_boss: =shops.boss_id}
columns by lambda and by list:
  sql: "select columns(lambda c: c like '%y'), columns(['name']) from shops"
  columns: {city: =shops.city, name: =shops.name}
unpacked columns and columns in where:
  sql: select coalesce(*columns(['name', 'city'])) as a from shops where columns('_id') > 1
  columns: {a: shops.name shops.city}
  filter: shops.shop_id shops.boss_id
star like:
  sql: select * like '%id' from shops
  columns: {shop_id: =shops.shop_id, boss_id: =shops.boss_id}
using keeps its place:
  sql: select * exclude (day, kind) from sales join shops using (shop_id)
  columns: {id: =sales.id, shop_id: =sales.shop_id, amount: =sales.amount, name: =shops.name, city: =shops.city, boss_id: =shops.boss_id}
  join: sales.shop_id shops.shop_id
  mention: sales.day sales.kind
a qualified exclude and a duplicate name:
  sql: select * exclude (r.id, day, kind, amount) from sales s join refunds r on s.id = r.id
  columns: {id: =sales.id, shop_id: =sales.shop_id, shop_id_1: =refunds.shop_id, reason: =refunds.reason, total: =refunds.total}
  join: sales.id refunds.id
semi and anti joins:
  sql: select * from shops semi join sales using (shop_id) anti join refunds r on r.id = boss_id
  columns: {shop_id: =shops.shop_id, name: =shops.name, city: =shops.city, boss_id: =shops.boss_id}
  join: shops.shop_id sales.shop_id refunds.id shops.boss_id
asof join:
  sql: select s.id, total from sales s asof join refunds r on s.shop_id = r.shop_id and s.id >= r.id
  columns: {id: =sales.id, total: =refunds.total}
  join: sales.shop_id refunds.shop_id sales.id refunds.id
the pivot statement:
  sql: pivot sales on kind in ('a', 'b') using sum(amount) as s, max(day) as d group by shop_id
  columns: {shop_id: =sales.shop_id, a_s: sales.amount sales.kind, a_d: sales.day sales.kind, b_s: sales.amount sales.kind, b_d: sales.day sales.kind}
  group: sales.shop_id
a pivot on the values in the data:
  sql: with p as (pivot sales on kind using sum(amount) group by shop_id) select shop_id, a from p
  columns: {shop_id: =sales.shop_id, a: sales.amount sales.kind}
  group: sales.shop_id
a pivot with aliases and two aggregates:
  sql: select p.* from (select shop_id, kind, amount, id from sales) pivot (sum(amount) as s, count(id) as n for kind in ('a' as x, 'b')) p
  columns: {shop_id: =sales.shop_id, x_s: sales.amount sales.kind, x_n: sales.id sales.kind, b_s: sales.amount sales.kind, b_n: sales.id sales.kind}
  group: sales.shop_id
the unpivot statement:
  sql: unpivot shops on columns('name|city') into name field value text
  columns: {shop_id: =shops.shop_id, boss_id: =shops.boss_id, field: "", text: shops.name shops.city}
unpivot of pairs:
  sql: select * from shops unpivot ((n, t) for role in ((shop_id, name) as own, (boss_id, city) as boss))
  columns: {role: "", n: shops.shop_id shops.boss_id, t: shops.name shops.city}
lambdas and comprehensions:
  sql: "select [owner || id for owner in tags if owner <> body] as a, list_transform(lines, lambda line: line.qty + id) as b from docs"
  columns: {a: docs.tags docs.id docs.body, b: docs.lines docs.id}
a struct that is built and taken apart:
  sql: "with c as (select {'a': kind, 'b': amount + 1} as s from sales) select s.a, c.s.b from c"
  columns: {a: =sales.kind, b: sales.amount}
struct star:
  sql: select owner.* from docs
  columns: {first: docs.owner, last: docs.owner}
unnest in from:
  sql: select line.sku, tag from docs, unnest(lines) l (line), unnest(tags) as t (tag)
  columns: {sku: docs.lines, tag: docs.tags}
method calls:
  sql: select kind.upper().concat(id) as a, s.kind.lower() as b from sales s
  columns: {a: sales.kind sales.id, b: sales.kind}
group by all with an alias of an aggregate:
  sql: select kind, sum(amount) as s, s * 2 as twice, 1 as one from sales group by all having s > 1 order by all
  columns: {kind: =sales.kind, s: sales.amount, twice: sales.amount, one: ""}
  group: sales.kind
  filter: sales.amount
having prefers the alias outside aggregates:
  sql: select kind, sum(id) as amount from sales group by kind having amount > 2
  columns: {kind: =sales.kind, amount: sales.id}
  group: sales.kind
  filter: sales.id
where prefers the column:
  sql: select id as amount from sales where amount > 2
  columns: {amount: =sales.id}
  filter: sales.amount
qualify on an alias:
  sql: select id, rank() over w as r from sales window w as (partition by kind order by day) qualify r = 1
  columns: {id: =sales.id, r: sales.kind sales.day}
  filter: sales.kind sales.day
arg max and positions:
  sql: "select arg_max(kind, day) as a, sum(#5) as b from sales"
  columns: {a: sales.kind sales.day, b: sales.amount}
range:
  sql: select range as n, generate_series as m from range(3), generate_series(1, 2)
  columns: {n: "", m: ""}
an implicit lateral subquery:
  sql: select x from sales, (select amount + id as x)
  columns: {x: sales.amount sales.id}
three branches by name:
  sql: select id, kind from sales union by name select city, name as kind from shops union all by name select total as id from refunds
  columns: {id: =sales.id =refunds.total, kind: =sales.kind =shops.name, city: =shops.city}
the JSON arrow inside a function:
  sql: select coalesce(body -> 'a', body -> '$.b') as a from docs
  columns: {a: docs.body}
unnest of a struct:
  sql: select unnest(owner), unnest(lines, recursive := true) from docs
  columns: {first: docs.owner, last: docs.owner, sku: docs.lines, qty: docs.lines}
unnest of structs into one column:
  sql: select l.sku from (select unnest(lines) as l from docs)
  columns: {sku: docs.lines}
a method of an expression:
  sql: select (kind || s.id).upper() as a, lower(kind).concat(amount).len() as b from sales s
  columns: {a: sales.kind sales.id, b: sales.kind sales.amount}
group by all beside aggregates that sqlglot does not know:
  sql: select kind, mean(amount) as m, product(id) as p from sales group by all
  columns: {kind: =sales.kind, m: sales.amount, p: sales.id}
  group: sales.kind
a dynamic pivot with two aggregates:
  sql: with p as (pivot (from sales union all by name select 'a' as kind) on kind using sum(amount) as total, max(day) as latest group by id) select a_total, a_latest from p
  columns: {a_total: sales.amount sales.kind, a_latest: sales.day sales.kind}
  group: sales.id
unnest of a list of structs that the query builds:
  sql: "select u.k, u.v from (select unnest([{'k': 'a', 'v': id}, {'k': 'b', 'v': shop_id}]) as u from sales)"
  columns: {k: "", v: sales.id sales.shop_id}
a lateral alias that feeds a name which the table also has:
  sql: select kind as sale_kind, sale_kind as id from sales
  columns: {sale_kind: =sales.kind, id: =sales.kind}

sorted inside and limited outside:
  sql: with a as (select * from sales order by amount desc), b as (select kind from a where id > 0) from b offset 1
  columns: {kind: =sales.kind}
  filter: sales.amount sales.id

sorted inside and again outside:
  sql: select kind from (select * from sales order by amount) order by id limit 1
  columns: {kind: =sales.kind}
  filter: sales.id

sorted inside and grouped outside:
  sql: select max(id) as top from (select * from sales order by amount) limit 1
  columns: {top: sales.id}

a sorted union that is limited outside:
  sql: select 1 as one from (select id from sales union all select id from refunds order by id) u (n) limit 2
  columns: {one: ""}
  filter: sales.id refunds.id

a struct chosen by case:
  sql: "select (case when id > 0 then {'a': id, 'b': shop_id} else {'b': amount, 'a': 0} end).b as b from sales"
  columns: {b: sales.id sales.shop_id sales.amount}
