<?xml version="1.0" encoding="UTF-8"?>
<orders>
  <order id="1">
    <item sku="00420">2</item>
  </order>
  <order id="2">
    <item sku="00420">1</item>
    <item sku="R&amp;D-7">5</item>
  </order>
</orders>
