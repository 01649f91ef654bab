from tests.fixtures.artifacts import exposure, group, model, read


def test_an_owner_has_the_address_that_the_manifest_gives_anywhere():
    catalog = read(
        group("money", "Finance", "finance@example.com"),
        exposure("funnel", owner={"name": "Sales", "email": "sales@example.com"}),
        *(exposure(f"ops_{n}", owner={"name": "Ops", "email": f"ops{n}@example.com"}) for n in range(2)),
        *(model(name, meta={"owner": name}) for name in ("finance", "Sales", "Ops", "Legal")),
    )
    addresses = {node.name: node.owner_email for node in catalog.tables()}
    assert addresses == {"finance": "finance@example.com", "Sales": "sales@example.com", "Ops": "", "Legal": ""}
