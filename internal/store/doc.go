// Package store makes a flow's checkpoints durable. docs/storage.md gives the formats and limits.
//
// Its invariants:
//
//   - The index is the only truth. A checkpoint exists once its index transaction commits, and not before.
//   - Whatever the index names was synced first, with its folder entry. What it stops naming is removed afterwards.
//     So a crash leaves only surplus: files and tails that the index does not name, which Open sweeps away.
//   - Files are only appended to, and only by the opening that made them. A name is never used twice.
//   - After a failed write or sync the store does nothing more. The kernel may have dropped the data, and a second
//     sync would then succeed without saving it.
//   - Space is freed by reference, never by age. Provenance, which is capped, shares no file with queued data.
package store
