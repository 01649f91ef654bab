# A GitHub Pages site is PUBLIC, even from a private repository, unless your plan restricts it. Anyone could read your
# table names, descriptions and SQL. So this runs only once you set the repository variable CATALOG_ON_PAGES to `true`.
name: Publish the catalog on GitHub Pages
on:
  push:
    branches: [main]
  workflow_dispatch:
permissions:
  contents: read
  id-token: write
  pages: write
concurrency: pages

jobs:
  pages:
    if: vars.CATALOG_ON_PAGES == 'true'
    runs-on: ubuntu-latest
    env:
      DBT_TARGET: prod
    environment:
      name: github-pages
      url: ${{ steps.deploy.outputs.page_url }}
    steps:
      - uses: actions/checkout@v5
      - uses: actions/setup-python@v6
        with: {python-version: "3.12"}
      - run: pip install -r requirements.txt && dbt deps
      - uses: YOUR-ORG/catalog@main
        with: {generate: true}
      - uses: actions/upload-pages-artifact@v5
        with: {path: site}
      - id: deploy
        uses: actions/deploy-pages@v5
