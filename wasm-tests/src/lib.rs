//! A waPC host that runs a policy as Kubewarden does, on the same crates: the module is compiled
//! once, and every call gets a fresh instance.

use std::fs;
use std::path::{Path, PathBuf};

use anyhow::{Context, Error, Result, anyhow};
use serde::Deserialize;
use serde_json::{Value, json};
use wapc::WapcHost;
use wasmtime_provider::wasmtime::{
    Cache, CacheConfig, Config, Engine, Module, OptLevel, RegallocAlgorithm,
};
use wasmtime_provider::{WasmtimeEngineProviderBuilder, WasmtimeEngineProviderPre};

/// A path in the checkout.
pub fn in_checkout(path: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("..").join(path)
}

/// A compiled policy.
pub struct Policy {
    module: Module,
    provider: WasmtimeEngineProviderPre,
}

/// A policy's answer to `validate`.
#[derive(Debug, Default, Deserialize, PartialEq)]
pub struct Response {
    pub accepted: bool,
    pub message: Option<String>,
    pub code: Option<u16>,
    pub mutated_object: Option<Value>,
    pub warnings: Option<Vec<String>>,
}

impl Policy {
    /// Compiles `dist/policy.wasm`.
    pub fn built() -> Result<Self> {
        Self::load(&in_checkout("dist/policy.wasm"))
            .context("`cargo xtask test` and `cargo xtask build` build the policy")
    }

    /// Compiles the module at `path`.
    pub fn load(path: &Path) -> Result<Self> {
        let bytes = fs::read(path).with_context(|| format!("can't read {}", path.display()))?;
        let engine = Engine::new(&config()?).map_err(Error::msg)?;
        let module = Module::new(&engine, bytes)
            .map_err(|error| anyhow!("can't compile {}: {error}", path.display()))?;
        let provider = WasmtimeEngineProviderBuilder::new()
            .engine(engine)
            .module(module.clone())
            .build_pre()?;
        Ok(Self { module, provider })
    }

    /// The compiled module, for its imports and exports.
    pub fn module(&self) -> &Module {
        &self.module
    }

    /// Calls `operation` in a fresh instance.
    pub fn call(&self, operation: &str, payload: &[u8]) -> Result<Vec<u8>> {
        let instance = self.provider.rehydrate(None)?;
        Ok(WapcHost::new(Box::new(instance), None)?.call(operation, payload)?)
    }

    /// Sends an admission request.
    pub fn validate(&self, request: &Value, settings: &Value) -> Result<Response> {
        let answer = self.call("validate", &payload(request, settings))?;
        serde_json::from_slice(&answer).context("the policy's answer is malformed")
    }
}

/// An optimized host has Kubewarden's configuration, which is the default one. An unoptimized
/// compiler is slow, so it is spared all the work that it can be, and keeps its result.
fn config() -> Result<Config> {
    let mut config = Config::new();
    if cfg!(debug_assertions) {
        let mut cache = CacheConfig::new();
        cache.with_directory(std::env::current_exe()?.with_file_name("wasmtime-cache"));
        config
            .cache(Some(Cache::new(cache).map_err(Error::msg)?))
            .cranelift_opt_level(OptLevel::None)
            .cranelift_regalloc_algorithm(RegallocAlgorithm::SinglePass);
    }
    Ok(config)
}

/// What Kubewarden passes to `validate`.
pub fn payload(request: &Value, settings: &Value) -> Vec<u8> {
    let call = json!({"request": request, "settings": settings});
    call.to_string().into_bytes()
}

/// The API server's request to create `object`, or to put it in the place of `old`.
pub fn request(object: &Value, old: Option<&Value>) -> Value {
    let api_version = object["apiVersion"].as_str().unwrap_or_default();
    let (group, version) = api_version.split_once('/').unwrap_or(("", api_version));
    let name = object["kind"].as_str().unwrap_or_default();
    let kind = json!({"group": group, "version": version, "kind": name});
    let plural = format!("{}s", name.to_lowercase());
    let resource = json!({"group": group, "version": version, "resource": plural});
    let (operation, options) = match old {
        Some(_) => ("UPDATE", "UpdateOptions"),
        None => ("CREATE", "CreateOptions"),
    };
    json!({
        "uid": "0b0e7c53-7d0c-4c0a-9d59-3f1c3a6b8e21",
        "kind": kind,
        "resource": resource,
        "requestKind": kind,
        "requestResource": resource,
        "name": object["metadata"]["name"],
        "namespace": "default",
        "operation": operation,
        "userInfo": {"username": "admin", "groups": ["system:masters", "system:authenticated"]},
        "object": object,
        "oldObject": old,
        "dryRun": false,
        "options": {"apiVersion": "meta.k8s.io/v1", "kind": options},
    })
}
