models:
  - name: dim_customers
    description: One row per customer, for analysis. Version 2 adds order history and drops names and email addresses.
    columns:
      - name: customer_id
        data_tests: [unique, not_null]
    latest_version: 2
    versions:
      - v: 1
        deprecation_date: 2030-06-30
        config: {tags: [pii]}
      - v: 2
        columns:
          - include: all
          - name: first_order_date
            description: The day of the customer's first order. Empty if they have never ordered.
          - name: order_count
            description: The customer's orders so far, without cancelled ones.
            config:
              meta: {terms: [repeat buyer]}
          - name: lifetime_value_eur
            description: The net revenue from all the customer's orders, in euros.
          - name: segment
            description: >-
              `collector` from €2,000 of lifetime value, otherwise `returning` after a second order, otherwise `new`.

  - name: customer_cohorts
    description: What each month's first-time buyers went on to do, month by month.
    columns:
      - name: cohort_month
        description: The first day of the month in which these customers first ordered.
        data_tests: [not_null]
      - name: order_month
        description: The first day of the month being measured.
      - name: active_customers
        description: Customers from the cohort who ordered in that month.
      - name: net_revenue_eur
        description: '{{ doc("net_revenue_eur") }}'

  - name: marketing_audience
    description: >-
      The mailing list: one row per customer who has an email address and has agreed to marketing.
    config:
      tags: [pii]
      access: protected
    columns:
      - name: email
        data_tests: [not_null]
      - name: birthday_month
        description: The month of the customer's birthday, from 1 to 12.
