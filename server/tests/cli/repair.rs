//! Damaged stores, and mending them.
