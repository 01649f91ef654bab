version: 2

saved_queries:
  - name: by_shop
    query_params:
      metrics: [turnover]
      group_by: ["Dimension('sale__shop_id')"]
