flatten through table:
  sql: select f.value:sku::string as sku, f.index as at, key from docs d, table(flatten(input => d.body, path => 'a')) f
  columns: {sku: docs.body, at: docs.body, key: docs.body}
flatten without an alias:
  sql: select id, value::int as v from docs, lateral flatten(tags)
  columns: {id: =docs.id, v: docs.tags}
split to table:
  sql: select trim(s.value) as part from shops, lateral split_to_table(name, ',') s
  columns: {part: shops.name}
a date spine:
  sql: select dateadd(day, seq4(), '2020-01-01') as d from table(generator(rowcount => 9))
  columns: {d: ""}
date parts that are also columns:
  sql: select dateadd(day, 1, current_date) as a, date_trunc(day, current_date) as b, timestampadd(day, id, day) as c, last_day(current_date, month) as d, date_part(day, current_date) as e from sales
  columns: {a: "", b: "", c: sales.id sales.day, d: "", e: ""}
connect by:
  sql: select sys_connect_by_path(name, '/') as p, level as depth, connect_by_root city as top from shops start with boss_id is null connect by boss_id = prior shop_id
  columns: {p: shops.name, depth: "", top: shops.city}
  filter: shops.boss_id
  join: shops.boss_id shops.shop_id
recursion without the keyword:
  sql: with r as (select shop_id, name as p from shops union all select s.shop_id, r.p || s.city from shops s join r on s.boss_id = r.shop_id) select p from r
  columns: {p: shops.name shops.city}
  join: shops.boss_id shops.shop_id
asof join:
  sql: select total from sales s asof join refunds r match_condition (s.id >= r.id) on s.shop_id = r.shop_id
  columns: {total: =refunds.total}
  join: sales.id refunds.id sales.shop_id refunds.shop_id
pivot with quoted names:
  sql: select shop_id, "'a'" as a from (select shop_id, kind, amount from sales) pivot (sum(amount) for kind in ('a', 'b'))
  columns: {shop_id: =sales.shop_id, a: sales.amount sales.kind}
  group: sales.shop_id
pivot with a list of names:
  sql: select * from (select shop_id, kind, amount from sales) pivot (sum(amount) for kind in ('a', 'b')) as p (shop, x, y)
  columns: {shop: =sales.shop_id, x: sales.amount sales.kind, y: sales.amount sales.kind}
  group: sales.shop_id
pivot on any:
  sql: select * from (select shop_id, kind, amount from sales) pivot (sum(amount) for kind in (any order by kind))
  built: [shop_id, "'a'"]
  columns: {shop_id: =sales.shop_id, "'a'": sales.amount sales.kind}
  group: sales.shop_id
unpivot:
  sql: select * from shops unpivot (text for field in (name, city))
  columns: {shop_id: =shops.shop_id, boss_id: =shops.boss_id, field: "", text: shops.name shops.city}
stars inside functions:
  sql: select object_construct(*) as o, hash(* exclude (name, city)) as h, count(*) over () as n from shops
  columns: {o: shops.shop_id shops.name shops.city shops.boss_id, h: shops.shop_id shops.boss_id, n: ""}
star ilike:
  sql: select * ilike '%ID' from shops
  columns: {shop_id: =shops.shop_id, boss_id: =shops.boss_id}
positions and identifier:
  sql: select $2 as a, s.$3 as b, identifier('boss_id') as c from identifier('raw.shops') s
  columns: {a: =shops.name, b: =shops.city, c: =shops.boss_id}
values without names:
  sql: select column1 as a, column2 as b from values (1, 'x'), (2, 'y')
  columns: {a: "", b: ""}
an alias in a join condition:
  sql: select s.id + 1 as next_id, total from sales s join refunds r on r.id = next_id
  columns: {next_id: sales.id, total: =refunds.total}
  join: sales.id refunds.id
a quoted alias that differs from a column in case only:
  sql: select id as "amount", "amount" + 1 as a, amount + 1 as b from sales
  columns: {amount: =sales.id, a: sales.id, b: sales.amount}
a path with a column in brackets:
  sql: select body:items[id].price as a, body['x'] as b from docs
  columns: {a: docs.body docs.id, b: docs.body}
columns that the warehouse names:
  sql: select id, amount * 2, kind::text from sales
  built: [id, amount * 2, "kind::text"]
  columns: {id: =sales.id, amount * 2: sales.amount, "kind::text": =sales.kind}
minus and top:
  sql: select top 3 id from (select id, day from sales minus select id, reason from refunds) order by day
  columns: {id: =sales.id}
  filter: sales.id sales.day refunds.id refunds.reason
match recognize:
  sql: select * from sales match_recognize (partition by shop_id order by day measures last(up.id) as peak one row per match pattern (up+) define up as amount > lag(amount))
  columns: {shop_id: =sales.shop_id, peak: sales.id}
  group: sales.shop_id
  filter: sales.day sales.amount
a lambda with types:
  sql: select filter(tags, owner int -> owner > id) as a from docs
  columns: {a: docs.tags docs.id}

identifier and a table literal:
  sql: select identifier('sum')(identifier('s.amount')) as total from table('db.raw.sales') s
  columns: {total: sales.amount}

a table function with over:
  sql: select f.smooth, rough from sales s, table(db.lib.smoother(s.amount) over (partition by kind order by day)) f
  columns: {smooth: sales.amount sales.kind sales.day, rough: sales.amount sales.kind sales.day}

a unit of time is no column:
  sql: select date_trunc(month, day) as a from (select kind as month, day from sales)
  columns: {a: sales.day}
