//! OpenSSL's cipher lists, as far as it takes to see that one selects nothing.

/// The names of groups of ciphers, less those that are empty in OpenSSL 3.
const GROUPS: &str = "ALL COMPLEMENTOFALL COMPLEMENTOFDEFAULT HIGH FIPS SSLv3 TLSv1 TLSv1.0 TLSv1.2 \
    RSA aRSA kRSA DH DHE EDH ADH kDHE kEDH ECDH ECDHE EECDH AECDH kECDHE kEECDH ECDSA aECDSA DSS aDSS \
    PSK aPSK kPSK SRP aNULL eNULL NULL AES AES128 AES256 AESGCM AESCCM AESCCM8 ARIA ARIA128 ARIA256 \
    ARIAGCM CAMELLIA CAMELLIA128 CAMELLIA256 CHACHA20 CBC SHA SHA1 SHA256 SHA384";

/// A cipher's name is one of these key exchanges, or none for plain RSA, and then a suite.
const EXCHANGES: &[&str] = &["ECDHE-ECDSA-", "ECDHE-RSA-", "ECDHE-", "DHE-RSA-"];
const SUITES: &str = "CHACHA20-POLY1305 AES128-GCM-SHA256 AES256-GCM-SHA384 AES128-CCM AES256-CCM \
    AES128-CCM8 AES256-CCM8 AES128-SHA AES256-SHA AES128-SHA256 AES256-SHA256 AES256-SHA384 \
    ARIA128-GCM-SHA256 ARIA256-GCM-SHA384 CAMELLIA128-SHA CAMELLIA256-SHA CAMELLIA128-SHA256 \
    CAMELLIA256-SHA256 CAMELLIA256-SHA384";

/// Whether some word of `list` adds a cipher of TLS 1.2. OpenSSL skips the words it doesn't know,
/// and fails only if that leaves nothing.
pub(crate) fn selects_ciphers(list: &str) -> bool {
    let words = || list.split([':', ' ', ';', ',']);
    let is_banned = |word| words().any(|other| other.strip_prefix('!') == Some(word));
    list.starts_with("DEFAULT")
        || list.starts_with("SUITEB")
        || words()
            .filter_map(|word| word.split(['!', '@']).next())
            .any(|word| word.split('+').all(is_name) && !is_banned(word))
}

fn is_name(word: &str) -> bool {
    let suite = EXCHANGES
        .iter()
        .find_map(|exchange| word.strip_prefix(exchange));
    let is_in = |names: &str, word| names.split(' ').any(|name| name == word);
    is_in(GROUPS, word) || is_in(SUITES, suite.unwrap_or(word))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_list_needs_one_word_that_openssl_knows() {
        for list in [
            "HIGH:!aNULL",
            "HIGH!aNULL",
            "DEFAULT@SECLEVEL=2",
            "EECDH+AESGCM",
            "TLSv1.3:ECDHE-RSA-AES128-GCM-SHA256",
            "AES256-SHA",
        ] {
            assert!(selects_ciphers(list), "{list}");
        }
        for list in [
            "",
            "high",
            "!aNULL",
            "+HIGH",
            "HIGH:!HIGH",
            "HIGH+fast",
            "TLSv1.3",
            "TLS_AES_128_GCM_SHA256",
            "AES-256-GCM",
            "ECDHE-RSA-AES128-GCM",
            "ECDHE-RSA-RC4-SHA",
        ] {
            assert!(!selects_ciphers(list), "{list}");
        }
    }
}
