version: 2

unit_tests:
  - name: keeps_the_town
    model: towns
    given: [{input: "ref('shops')", rows: [{id: 1, town: Ghent}]}]
    expect: {rows: [{id: 1, town: Ghent}]}
