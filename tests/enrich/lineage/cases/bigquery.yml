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
