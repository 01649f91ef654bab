name: bakery
version: "1.0.0"
config-version: 2
profile: bakery
test-paths: [tests]
