# weir test xml-to-table.test.yaml
tests:
  each item becomes a row:
    given:
      fetch: {file: samples/xml-to-table/orders.xml}
    expect:
      store:
        json: |
          [{"order_id": 1, "sku": "00420", "quantity": 2},
           {"order_id": 2, "sku": "00420", "quantity": 1},
           {"order_id": 2, "sku": "R&D-7", "quantity": 5}]

  an order with a bad quantity fails alone:
    given:
      fetch:
        content: <orders><order id="3"><item sku="A">two</item></order><order id="4"><item sku="A">3</item></order></orders>
    expect:
      store: {json: '[{"order_id": 4, "sku": "A", "quantity": 3}]'}
      errors: {reason: quantity}
