//! quantity-parser
