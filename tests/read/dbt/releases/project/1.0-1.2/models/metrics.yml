version: 2

metrics:
  - name: turnover
    label: Turnover
    model: ref('sales')
    type: sum
    sql: revenue
    timestamp: sold_on
    time_grains: [day]
    filters: [{field: shop_id, operator: "=", value: "1"}]
