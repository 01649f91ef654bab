generators in the select list:
  sql: select id, posexplode(tags) as (at, tag) from docs
  columns: {id: =docs.id, at: docs.tags, tag: docs.tags}
stack:
  sql: select stack(2, 'n', name, shop_id, 'c', city, boss_id) as (field, text, n) from shops
  columns: {field: "", text: shops.name shops.city, n: shops.shop_id shops.boss_id}
lateral views:
  sql: select sku, a, col from docs lateral view inline(lines) l lateral view json_tuple(body, 'a') j as a lateral view explode(tags) t
  columns: {sku: docs.lines, a: docs.body, col: docs.tags}
a lateral view of a stack:
  sql: select text from shops lateral view stack(2, 'n', name, 'c', city) s as field, text
  columns: {text: shops.name shops.city}
a lateral table function:
  sql: select e.tag from docs, lateral explode(tags) as e (tag)
  columns: {tag: docs.tags}
left semi join:
  sql: select * from shops h left semi join sales s on s.id = h.boss_id
  columns: {shop_id: =shops.shop_id, name: =shops.name, city: =shops.city, boss_id: =shops.boss_id}
  join: sales.id shops.boss_id
lambdas in lambdas:
  sql: select aggregate(lines, 0, (id, owner) -> id + owner.qty * size(filter(tags, body -> body = owner.sku))) as a from docs
  columns: {a: docs.lines docs.tags}
structs:
  sql: with c as (select named_struct('a', body, 'b', id) as n, struct(id, tags as t) as s, owner from docs) select n.a, s.t, owner.* from c
  columns: {a: =docs.body, t: =docs.tags, first: docs.owner, last: docs.owner}
except of a field:
  sql: select * except (owner.first, body, tags, lines) from docs
  columns: {id: =docs.id, owner: =docs.owner}
pivot:
  sql: select * from (select shop_id, kind, amount, id from sales) pivot (sum(amount) as s, max(id) as m for kind in ('a' as x))
  columns: {shop_id: =sales.shop_id, x_s: sales.amount sales.kind, x_m: sales.id sales.kind}
  group: sales.shop_id
cluster by is a mention:
  sql: select id from sales cluster by day
  columns: {id: =sales.id}
  mention: sales.day
group by with rollup:
  sql: select kind, count(1) as n from sales group by kind, day with rollup
  columns: {kind: =sales.kind, n: ""}
  group: sales.kind sales.day
inline and range:
  sql: select r.id, inline(lines) from docs, range(3) r
  columns: {id: "", sku: docs.lines, qty: docs.lines}
a map exploded without names:
  sql: select * from (select tags from docs) lateral view explode(tags) t
  built: [tags, key, value]
  columns: {tags: =docs.tags, key: docs.tags, value: docs.tags}

identifier:
  sql: |
    select identifier('amount') as a, identifier('s.' || 'kind'), identifier('upper')(name) as identifier('n')
    from identifier('raw.sales') s, shops
    where identifier('`day`') > 0
  columns: {a: =sales.amount, kind: =sales.kind, n: shops.name}
  filter: sales.day

pipe sets one column after another:
  sql: table refunds |> set total = id, reason = total |> drop id, shop_id
  columns: {reason: =refunds.id, total: =refunds.id}

a column as the unit of time:
  sql: |
    select date_trunc(month, day) as a, date_add(month, 1, day) as b, trunc(day, month) as c
    from (select kind as month, day from sales)
  columns: {a: sales.kind sales.day, b: sales.day, c: sales.kind sales.day}
