//! The Kubewarden policy: carries admission requests to the core over waPC.
//!
//! Kubewarden makes a fresh instance for every request, so any start-up work is paid each time.

use kubewarden_policy_sdk::response::ValidationResponse;
use kubewarden_policy_sdk::settings::SettingsValidationResponse;
use kubewarden_policy_sdk::wapc_guest::{CallResult, register_function};
use kubewarden_policy_sdk::{accept_request, protocol_version_guest};
use memwarden_core::{Settings, admit};
use serde::Deserialize;
use serde_json::Value;

/// The HTTP status that the API server itself gives an invalid object.
const INVALID: u16 = 422;

/// `policy-server` refuses to load a module without this section.
#[cfg(target_arch = "wasm32")]
#[expect(unsafe_code, reason = "a custom section is not loaded into memory")]
#[unsafe(link_section = "io.kubewarden.metadata")]
#[used]
static METADATA: [u8; include_bytes!(concat!(env!("OUT_DIR"), "/metadata.json")).len()] =
    *include_bytes!(concat!(env!("OUT_DIR"), "/metadata.json"));

/// The entry point that the host calls in each new instance.
#[expect(unsafe_code, reason = "waPC finds the entry point by its name")]
#[unsafe(no_mangle)]
pub extern "C" fn wapc_init() {
    register_function("validate", validate);
    register_function("validate_settings", validate_settings);
    register_function("protocol_version", protocol_version_guest);
}

/// What we read of a call. The SDK's `ValidationRequest` would also build the caller's identity
/// and options, and would quote the whole payload in an error.
#[derive(Deserialize)]
struct Call {
    request: Request,
    #[serde(default)]
    settings: Value,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Request {
    sub_resource: Option<String>,
    object: Option<Value>,
    old_object: Option<Value>,
}

fn validate(payload: &[u8]) -> CallResult {
    let Call { request, settings } = serde_json::from_slice(payload)
        .map_err(|error| format!("can't read the admission request: {error}"))?;

    // A DELETE has no object, and a write to a subresource can't change the spec.
    let is_subresource = request.sub_resource.is_some_and(|name| !name.is_empty());
    let (Some(mut object), false) = (request.object, is_subresource) else {
        return accept_request();
    };

    let settings = Settings::from_value(&settings)
        .map_err(|error| format!("the policy's settings are invalid: {error}"))?;
    let verdict = admit(&mut object, request.old_object.as_ref(), &settings);

    let accepted = verdict.allowed();
    // Kubewarden refuses any change by a policy that is deployed as non-mutating.
    let mutate = accepted && verdict.defaulted && !settings.validate_only();
    let warnings = verdict.warnings();
    Ok(serde_json::to_vec(&ValidationResponse {
        accepted,
        message: verdict.refusal(),
        code: (!accepted).then_some(INVALID),
        mutated_object: mutate.then_some(object),
        audit_annotations: None,
        warnings: (!warnings.is_empty()).then_some(warnings),
    })?)
}

/// The SDK's function of this name fails the call on a misspelled key, where this one answers.
fn validate_settings(payload: &[u8]) -> CallResult {
    let problem = match serde_json::from_slice(payload) {
        Ok(settings) => Settings::from_value(&settings).err().map(|e| e.to_string()),
        Err(error) => Some(format!("the settings are not JSON: {error}")),
    };
    Ok(serde_json::to_vec(&SettingsValidationResponse {
        valid: problem.is_none(),
        message: problem,
    })?)
}
