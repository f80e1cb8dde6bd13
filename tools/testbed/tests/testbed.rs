//! What other tests take for granted about the testbed.

use std::env;
use std::fs;
use std::net::TcpStream;
use std::path::Path;
use std::process::Command;
use std::thread;
use std::time::Duration;

use serde_json::{Value, json};
use testbed::{
    Api, Chart, Cluster, Container, Process, Proxy, condition, consistently, eventually,
    scratch_dir,
};

#[test]
fn pods_fare_as_on_a_real_node() {
    let cluster = Cluster::builder().nodes(1).audit().start();
    let (kubelet, namespace) = (cluster.kubelet(), cluster.namespace("pods"));
    namespace.apply(
        "apiVersion: v1\nkind: Pod\nmetadata: {name: pod}\nspec: {nodeName: node-1, \
         containers: [{name: main, image: memcached}], \
         volumes: [{name: tls, secret: {secretName: tls}}]}",
    );
    let waiting = |reason: &'static str| {
        move |pod: &Value| {
            pod["status"]["containerStatuses"][0]["state"]["waiting"]["reason"] == reason
        }
    };
    namespace.wait_for("Pod", "pod", waiting("ContainerCreating"));
    namespace.create(&json!({"apiVersion": "v1", "kind": "Secret", "metadata": {"name": "tls"}}));
    namespace.wait_for("Pod", "pod", |pod| {
        condition(pod, "Ready")["status"] == "True"
    });

    kubelet.script(namespace.name(), |_, _| {
        Container::crashing("OOMKilled", 137)
    });
    kubelet.set_log(namespace.name(), "main", "last words\n");
    namespace.wait_for("Pod", "pod", waiting("CrashLoopBackOff"));
    let log = namespace
        .kubectl(&["logs", "pod", "--previous"])
        .assert_success();
    assert_eq!(log.stdout, "last words\n");

    kubelet.stop("node-1");
    namespace.delete("Pod", "pod");
    let stays = || namespace.try_get("Pod", "pod").is_some();
    consistently("a silent node keeps its pod", Duration::from_secs(2), stays);
    kubelet.resume("node-1");
    namespace.wait_gone("Pod", "pod");

    let writes: Vec<_> = (cluster.audit("admin").into_iter())
        .filter(|entry| entry.is_write() && entry.resource == "pods")
        .map(|entry| entry.verb)
        .collect();
    assert_eq!(writes, ["create", "delete"]);
}

#[test]
fn the_way_to_the_api_server_can_break_and_mend() {
    let cluster = Cluster::builder().without_crds().start();
    let proxy = Proxy::to(cluster.address());
    let nobody = Api::new(&cluster.service_account("default", "nobody").via(&proxy));
    let status = || nobody.request("GET", "/api/v1/secrets", None).status;
    assert_eq!(status(), 403);

    proxy.hang();
    thread::scope(|scope| {
        let request = scope.spawn(status);
        consistently("no answer", Duration::from_secs(1), || {
            !request.is_finished()
        });
        proxy.pass();
        assert_eq!(request.join().unwrap(), 403);
    });

    proxy.refuse();
    assert!(TcpStream::connect(proxy.address()).is_err());
    cluster.stop_api_server();
    assert!(TcpStream::connect(cluster.address()).is_err());
    cluster.start_api_server();
    proxy.pass();
    assert_eq!(status(), 403);
}

#[test]
fn nothing_outlives_a_killed_test() {
    const NAME: &str = "nothing_outlives_a_killed_test";
    if let Some(report) = env::var_os("TESTBED_VICTIM") {
        let child = Process::spawn("sleep", Command::new("sleep").arg("600"));
        fs::write(report, json!([child.pid(), scratch_dir()]).to_string()).unwrap();
        thread::sleep(Duration::from_secs(600));
    }

    let report = scratch_dir().join("report");
    let mut command = Command::new(env::current_exe().unwrap());
    let mut victim = Process::spawn("a test", command.arg(NAME).env("TESTBED_VICTIM", &report));
    let (pid, folder): (u32, String) = eventually("the report", || {
        serde_json::from_slice(&fs::read(&report).ok()?).ok()
    });
    // A zombie, which a container's first process may never collect, has no command line.
    let runs = || fs::read(format!("/proc/{pid}/cmdline")).is_ok_and(|line| !line.is_empty());
    assert!(runs() && Path::new(&folder).exists());

    victim.kill();
    eventually("the child to end", || !runs());
    eventually("the files to go", || !Path::new(&folder).exists());
}

#[test]
fn the_real_controllers_run_the_charts_own_deployment() {
    let cluster = Cluster::builder()
        .controller_manager()
        .scheduler()
        .nodes(2)
        .start();
    let account = cluster.install_rbac(&Chart::new());
    let operator = Api::new(&account);
    assert_eq!(operator.request("GET", "/api/v1/pods", None).status, 200);
    assert_eq!(
        operator.request("GET", "/api/v1/configmaps", None).status,
        403
    );

    let namespace = cluster.within("memcached-operator-system");
    for object in Chart::new().template() {
        namespace.upsert(&object);
    }
    let name = "memcached-operator-controller-manager";
    namespace.wait_for("Deployment", name, |live| {
        live["status"]["readyReplicas"] == 1
    });
    namespace.delete("Deployment", name);
    eventually("garbage collection", || {
        namespace.list("Pod", "").is_empty()
    });
}
