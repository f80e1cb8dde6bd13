//! What the operator should write.
