models:
  - name: orders
    description: One row per order, cancelled ones included, with the tax rate and exchange rate that apply to it.
    config:
      meta: {certified: true}
    columns:
      - name: order_id
        data_tests: [unique, not_null]
      - name: customer_id
        data_tests:
          - relationships:
              arguments: {to: ref('lnd_customers'), field: customer_id}
      - name: eur_rate
        description: The value in euros of one unit of the order's currency, on the day of the order.
        data_tests: [not_null]

  - name: refunds_by_line
    description: The total refunded on each order line. A line can come back in more than one parcel.
    columns:
      - name: refund_amount
        description: All refunds on the line, in the customer's currency, VAT included.

  - name: order_lines
    description: >-
      One row per product in an order, in euros. **Net revenue is defined here**, and every mart adds it up from this
      table.
    columns:
      - name: order_line_id
        data_tests: [unique, not_null]
      - name: product_id
        data_tests:
          - relationships:
              arguments: {to: ref('products'), field: product_id}
      - name: gross_sales_eur
        description: Quantity times price in euros, VAT included, before discounts and refunds.
      - name: discount_eur
        description: Promotions on the line in euros, VAT included.
      - name: refund_eur
        description: Refunds on the line in euros, VAT included. Zero if nothing came back.
      - name: net_revenue_eur
        description: '{{ doc("net_revenue_eur") }}'
        data_tests: [not_null]

  - name: products
    description: One row per piece in the range, with the workshop that makes it.
    columns:
      - name: product_id
        data_tests: [unique, not_null]
      - name: product_name
        description: The name shown in the shop, such as "Aurora gold ring".

unit_tests:
  - name: net_revenue_excludes_vat_discounts_and_refunds
    description: A sale is converted to euros and loses its discount, refund and VAT. A cancelled one earns nothing.
    model: order_lines
    given:
      - input: ref('lnd_order_lines')
        rows:
          - {order_line_id: 1, order_id: 1, quantity: 2, unit_price: 100, discount_amount: 20}
          - {order_line_id: 2, order_id: 2, quantity: 1, unit_price: 100, discount_amount: 0}
      - input: ref('orders')
        rows:
          - {order_id: 1, order_status: delivered, vat_rate: 0.2, eur_rate: 1.5}
          - {order_id: 2, order_status: cancelled, vat_rate: 0.2, eur_rate: 1}
      - input: ref('refunds_by_line')
        format: sql
        rows: select 1 as order_line_id, 60 as refund_amount
    expect:
      rows:
        - {order_line_id: 1, net_revenue_eur: 150}
        - {order_line_id: 2, net_revenue_eur: 0}
