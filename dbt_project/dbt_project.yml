name: jewellery
version: "1.0.0"
profile: jewellery

flags:
  send_anonymous_usage_stats: false

# The demo has no loaders, so it fills its own raw tables before each command that reads them.
on-run-start:
  # The target `ci` reads production's sources, and must not reload them.
  - "{{ load_raw_data() if target.name != 'ci' }}"

vars:
  late_source: true # false: payments arrive on time
  break_test: false # true: one order line loses its price, and a test fails

models:
  jewellery:
    landing:
      +schema: landing
      +materialized: view
      +group: data_platform
    certified:
      +schema: certified
      +materialized: table
      sales: {+group: sales, +tags: sales}
      customers: {+group: customers, +tags: customers}
      stock: {+group: stock, +tags: stock}
      finance: {+group: finance, +tags: finance}
    marts:
      +schema: marts
      +materialized: table
      +access: public
      sales: {+group: sales, +tags: sales}
      customers: {+group: customers, +tags: customers}
      stock: {+group: stock, +tags: stock}
      finance: {+group: finance, +tags: finance}

seeds:
  jewellery:
    +schema: landing

snapshots:
  jewellery:
    +schema: certified
