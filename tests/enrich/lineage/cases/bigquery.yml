the deduplicate macro:
  sql: |
    select unique.* from (
        select array_agg(original order by original.city desc limit 1)[offset(0)] unique
        from shops original group by boss_id
    )
  columns: {shop_id: =shops.shop_id shops.city, name: =shops.name shops.city, city: shops.city, boss_id: =shops.boss_id shops.city}
  group: shops.boss_id
struct star:
  sql: select d.owner.* except (last), id from docs d
  columns: {first: docs.owner, id: =docs.id}
star over an unnest:
  sql: select l.*, o from docs, unnest(lines) l with offset o
  columns: {sku: docs.lines, qty: docs.lines, o: docs.lines}
fields without an alias:
  sql: select sku, offset from docs left join unnest(lines) with offset where qty > 1
  columns: {sku: docs.lines, offset: docs.lines}
  filter: docs.lines
fields of an element whose type is unknown:
  sql: select (select value.text from unnest(tags) where key = 'a' and id > 1) as a from docs
  columns: {a: docs.tags}
  filter: docs.tags docs.id
an implicit unnest:
  sql: select l.qty, t from docs d, d.lines l left join d.tags as t
  columns: {qty: docs.lines, t: docs.tags}
an implicit unnest in a subquery:
  sql: select (select sum(qty) from d.lines) as a, array(select as struct l.sku, d.id from d.lines l) as b from docs d
  columns: {a: docs.lines, b: docs.lines docs.id}
select as struct:
  sql: select s.b from (select (select as struct kind as a, amount as b) as s from sales)
  columns: {b: =sales.amount}
select as value:
  sql: select a from (select as value struct(kind as a, id as b) from sales)
  columns: {a: =sales.kind}
an array of structs written out:
  sql: select m.label, m.n from shops, unnest([struct(name as label, shop_id as n), struct(city, boss_id)]) m
  columns: {label: shops.name shops.city, n: shops.shop_id shops.boss_id}
nesting and unnesting:
  sql: with n as (select shop_id, array_agg(struct(kind, amount)) as items from sales group by 1) select i.kind from n, unnest(items) i
  columns: {kind: sales.kind}
  group: sales.shop_id
in unnest:
  sql: select id from docs where body in unnest(tags)
  columns: {id: =docs.id}
  filter: docs.body docs.tags
date parts that are also columns:
  sql: select date_diff(current_date, current_date, day) as a, date_trunc(day, week(monday)) as b, date_add(current_date, interval id day) as c, extract(day from current_date) as d, timestamp_trunc(current_timestamp, day) as e, last_day(current_date, month) as f from sales
  columns: {a: "", b: sales.day, c: sales.id, d: "", e: "", f: ""}
group by and having prefer the alias:
  sql: select lower(kind) as day, sum(id) as amount from sales group by day having amount > 1
  columns: {day: sales.kind, amount: sales.id}
  group: sales.kind
  filter: sales.id
functions with a prefix:
  sql: select safe.parse_date('%F', name) as a, net.host(city) as b, any_value(name having max boss_id) as c from shops
  columns: {a: shops.name, b: shops.city, c: shops.name shops.boss_id}
a whole row:
  sql: select farm_fingerprint(to_json_string(h)) as a from `db.raw.shops` h where _table_suffix > '1'
  columns: {a: shops.shop_id shops.name shops.city shops.boss_id}
a generated array:
  sql: select d from unnest(generate_date_array('2020-01-01', (select max(day) from sales))) d
  columns: {d: sales.day}
pivot with a prefix:
  sql: select * from (select shop_id, kind, amount from sales) pivot (sum(amount) as s for kind in ('a', 'b'))
  columns: {shop_id: =sales.shop_id, s_a: sales.amount sales.kind, s_b: sales.amount sales.kind}
  group: sales.shop_id
unpivot:
  sql: select * from shops unpivot (text for field in (name as 'n', city))
  columns: {shop_id: =shops.shop_id, boss_id: =shops.boss_id, text: shops.name shops.city, field: ""}
pipes:
  sql: from sales |> where amount > 1 |> aggregate sum(id) as s group by kind
  columns: {kind: =sales.kind, s: sales.id}
  filter: sales.amount
  group: sales.kind
a header before the query:
  sql: create temp function f(x int64) as (x + 1); select f(id) as a from sales;
  columns: {a: sales.id}
an array whose first struct names the fields:
  sql: select k.label, k.v from sales, unnest([struct('a' as label, amount as v), ('b', id)]) k
  columns: {label: "", v: sales.amount sales.id}
an array whose type names the fields:
  sql: select k.label, k.v from sales, unnest(array<struct<label string, v int64>>[('a', amount), (kind, id)]) k
  columns: {label: sales.kind, v: sales.amount sales.id}
group by all beside an aggregate in a namespace:
  sql: select kind, hll_count.init(id) as sketch from sales group by all
  columns: {kind: =sales.kind, sketch: sales.id}
  group: sales.kind

pipe after a select list:
  sql: select kind, amount - id as amount from sales |> aggregate sum(amount) as net group by kind
  columns: {kind: =sales.kind, net: sales.amount sales.id}
  group: sales.kind

pipe filters between select lists:
  sql: select id as amount, kind from sales |> where amount > 1 |> extend amount * 2 as twice |> select twice, kind
  columns: {twice: sales.id, kind: =sales.kind}
  filter: sales.id

pipe group keys with aliases and directions:
  sql: from sales |> aggregate sum(amount) total desc group by date(day) as on_day, kind asc |> limit 3
  columns: {on_day: sales.day, kind: =sales.kind, total: sales.amount}
  group: sales.day sales.kind
  filter: sales.amount sales.kind

pipe group and order by:
  sql: from sales |> aggregate count(*) as n group and order by kind |> limit 1 |> aggregate max(n) as most
  columns: {most: ""}
  group: sales.kind
  filter: sales.kind

pipe rollup:
  sql: from sales |> aggregate sum(amount) as total group by rollup (kind, day)
  columns: {kind: =sales.kind, day: =sales.day, total: sales.amount}
  group: sales.kind sales.day

pipe set, drop and rename:
  sql: from refunds |> set total = total - id, id = total |> drop shop_id |> rename reason as why
  columns: {id: =refunds.total, why: =refunds.reason, total: refunds.total refunds.id}

pipe keeps the names of tables:
  sql: |
    with known as (from shops |> where city is not null)
    from sales as s
    |> set amount = id
    |> left join known as k on k.shop_id = s.shop_id
    |> extend k.name as shop
    |> cross join refunds
    |> select s.amount as before, amount, shop, refunds.id
    |> as t
    |> where t.id > 0
  columns: {before: =sales.amount, amount: =sales.id, shop: =shops.name, id: =refunds.id}
  join: sales.shop_id shops.shop_id
  filter: shops.city refunds.id

pipe unions:
  sql: from sales |> select id |> union all (select total from refunds), (from shops |> select boss_id) |> distinct
  columns: {id: =sales.id =refunds.total =shops.boss_id}

pipe after a union, in a subquery:
  sql: select n from (select id from sales union all select total from refunds |> select id + 1 as n);
  columns: {n: sales.id refunds.total}

pipe unnest and unpivot:
  sql: from docs |> join unnest(lines) as l |> select id, l.qty |> unpivot (v for k in (id, qty))
  columns: {v: docs.id docs.lines, k: ""}

pipe sorts, then limits:
  sql: from sales |> order by amount desc |> select kind |> limit 1
  columns: {kind: =sales.kind}
  filter: sales.amount

a row chosen by if:
  sql: |
    select if(a.id > 0, a, b).*
    from (select id, kind from sales) a, (select id, reason as kind from refunds) b
  columns: {id: sales.id refunds.id, kind: sales.id sales.kind refunds.reason}

a row chosen by case and coalesce:
  sql: |
    select (case a.id when 1 then a when 2 then null else coalesce(b, struct(0, c.city)) end).kind
    from (select id, kind from sales) a, (select id, reason as kind from refunds) b, shops c
  columns: {kind: sales.id sales.kind refunds.reason shops.city}
