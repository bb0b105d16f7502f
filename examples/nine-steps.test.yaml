# weir test nine-steps.test.yaml
mock:
  # It asks the database for the table's columns.
  to-insert: {route: sql, content: "INSERT INTO orders VALUES (?)"}
tests:
  a message becomes a tidy row and a REPLACE:
    given:
      consume: {content: '[{"id":1,"customer":"Zoë","sku":"00420","quantity":2}]'}
    expect:
      to-insert:
        json: |
          {"id": "1", "customer": "Zoë", "sku": "420", "quantity": "2", "source": "shop",
           "message": "{\"id\":1,\"customer\":\"Zoë\",\"sku\":\"00420\",\"quantity\":2}"}
      store: {content: "REPLACE INTO orders VALUES (?)"}
