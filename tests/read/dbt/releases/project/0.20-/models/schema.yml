version: 2

sources:
  - name: till
    loader: Till export
    loaded_at_field: loaded_at
    tables:
      - name: orders
        freshness: {warn_after: {count: 36500, period: day}}
        columns:
          - {name: id, tests: [unique]}
      - name: prices
        freshness: {warn_after: {count: 1, period: hour}, error_after: {count: 2, period: day}}
      - name: missing
        freshness: {warn_after: {count: 1, period: hour}}

models:
  - name: sales
    description: One row for each paid order.
    meta: {owner: Finance}
    columns:
      - name: id
        tests:
          - accepted_values: {values: [1, 2]}
      - name: shop_id
        tests:
          - not_null: {severity: warn}
          - relationships: {to: "ref('shops')", field: id}
      - name: revenue
        description: '{{ doc("revenue") }}'

exposures:
  - name: takings
    type: dashboard
    url: https://example.com/takings
    owner: {name: Finance, email: finance@example.com}
    depends_on: ["ref('sales')"]
