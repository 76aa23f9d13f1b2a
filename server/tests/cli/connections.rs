//! Connections that stay silent, stall or are too many.
