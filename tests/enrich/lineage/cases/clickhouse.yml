array join:
  sql: select id, tag, lines from docs array join tags as tag, lines where tag != ''
  columns: {id: =docs.id, tag: docs.tags, lines: docs.lines}
  filter: docs.tags
with aliases:
  sql: with amount * 2 as twice, (select max(total) from refunds) as top select twice / top as share from sales where twice > 1
  columns: {share: sales.amount refunds.total}
  filter: sales.amount
aliases hide columns everywhere:
  sql: select amount + 1 as a, id * 2 as amount, (day as d) + 1 as b, d as c from sales where amount > 1
  columns: {a: sales.id, amount: sales.id, b: sales.day, c: =sales.day}
  filter: sales.id
an alias of its own column:
  sql: select sum(amount) as amount, kind from sales final prewhere id > 1 group by kind
  columns: {amount: sales.amount, kind: =sales.kind}
  filter: sales.id
  group: sales.kind
limit by:
  sql: select id from sales order by day limit 1 by kind
  columns: {id: =sales.id}
  filter: sales.day sales.kind
combinators and lambdas:
  sql: select sumIf(id, body = '') as a, quantile(0.5)(id) as b, arrayMap(owner -> owner + id, tags) as c, arrayJoin(lines) as d from docs
  columns: {a: docs.id docs.body, b: docs.id, c: docs.tags docs.id, d: docs.lines}
columns and apply:
  sql: select columns('_id') apply(sum) from shops
  columns: {sum(shop_id): shops.shop_id, sum(boss_id): shops.boss_id}
any join and in a CTE:
  sql: with big as (select id from refunds where total > 1) select city from sales any left join shops using shop_id where id in big
  columns: {city: =shops.city}
  join: sales.shop_id shops.shop_id
  filter: sales.id refunds.id refunds.total
