old outer joins and rownum:
  sql: select s.id, h.city from sales s, shops h where s.shop_id = h.shop_id (+) and rownum < 9
  columns: {id: =sales.id, city: =shops.city}
  filter: sales.shop_id shops.shop_id
keep:
  sql: select max(kind) keep (dense_rank first order by day) as a from sales
  columns: {a: sales.kind sales.day}
json table:
  sql: select j.sku, j.part from docs, json_table(body, '$' columns (sku varchar2(9) path '$.s', nested path '$.p' columns (part path '$'))) j
  columns: {sku: docs.body, part: docs.body}
dual:
  sql: select level as n, sysdate as d from dual connect by level < 9
  columns: {n: "", d: ""}

rownum over a sorted subquery:
  sql: select kind from (select * from sales order by amount desc) where rownum <= 3
  columns: {kind: =sales.kind}
  filter: sales.amount

rownum for paging:
  sql: select kind from (select s.*, rownum rn from (select * from sales order by amount) s) where rn > 3
  columns: {kind: =sales.kind}
  filter: sales.amount
