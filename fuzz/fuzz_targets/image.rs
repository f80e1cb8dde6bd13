#![no_main]

use serde_json::json;

libfuzzer_sys::fuzz_target!(|image: &str| {
    let spec = json!({"image": image, "monitoring": {"enabled": true, "exporterImage": image}});
    if let Some(container) = memwarden_fuzz::container(spec)
        && !image.is_empty()
    {
        assert_eq!(container["image"], image);
        assert!(
            image.bytes().all(|byte| byte.is_ascii_graphic()),
            "no runtime can pull it"
        );
    }
});
