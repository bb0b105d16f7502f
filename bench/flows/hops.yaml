# Eight light hops between a source and a sink that cost nothing.
weir: 1
name: hops
parameters: {count: "", rate: 0, down: false, limit: 10000}
processors:
  emit: {type: Emit, properties: {Count: "#{count}"}, routes: {success: hop1}}
  hop1: {type: UpdateAttribute, properties: {one: a}, routes: {success: hop2}}
  hop2: {type: UpdateAttribute, properties: {two: "${one}"}, routes: {success: hop3}}
  hop3: {type: UpdateAttribute, properties: {three: c}, routes: {success: hop4}}
  hop4: {type: UpdateAttribute, properties: {four: "${three}"}, routes: {success: hop5}}
  hop5: {type: UpdateAttribute, properties: {five: e}, routes: {success: hop6}}
  hop6: {type: UpdateAttribute, properties: {six: "${five}"}, routes: {success: hop7}}
  hop7: {type: UpdateAttribute, properties: {seven: g}, routes: {success: hop8}}
  hop8:
    type: UpdateAttribute
    properties: {eight: "${seven}"}
    routes:
      success: {to: absorb, limit: "#{limit}", size: 10 GB}
  absorb: {type: Absorb, properties: {Count: "#{count}", Rate: "#{rate}", Down: "#{down}"}}
