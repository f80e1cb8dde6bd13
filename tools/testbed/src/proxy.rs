//! Loopback proxies: one that breaks the way to the API server, and one that stands in for the
//! cluster's Service network.

use std::collections::HashMap;
use std::future::pending;
use std::io;
use std::net::SocketAddr;
use std::sync::{Arc, Mutex};

use tokio::io::{AsyncBufReadExt, AsyncWriteExt, BufReader, copy_bidirectional};
use tokio::net::{TcpListener, TcpStream};
use tokio::sync::watch;
use tokio::task::{JoinHandle, JoinSet};

use crate::free_port;
use crate::machine::loopback;
use crate::runtime::{RUNTIME, run};

/// A TCP proxy that can fail as a network does, for open connections too.
pub struct Proxy {
    address: SocketAddr,
    upstream: SocketAddr,
    hanging: watch::Sender<bool>,
    server: Mutex<Option<Server>>,
}

impl Proxy {
    pub fn to(upstream: SocketAddr) -> Self {
        let proxy = Self {
            address: loopback(free_port()),
            upstream,
            hanging: watch::Sender::new(false),
            server: Mutex::default(),
        };
        proxy.pass();
        proxy
    }

    pub fn address(&self) -> SocketAddr {
        self.address
    }

    /// Forwards everything, also on connections that hung.
    pub fn pass(&self) {
        self.hanging.send_replace(false);
        self.listen();
    }

    /// Accepts connections and keeps them open, but never answers.
    pub fn hang(&self) {
        self.hanging.send_replace(true);
        self.listen();
    }

    /// Closes the port and every open connection.
    pub fn refuse(&self) {
        self.server.lock().expect("not poisoned").take();
    }

    fn listen(&self) {
        let (upstream, hanging) = (self.upstream, self.hanging.subscribe());
        self.server
            .lock()
            .expect("not poisoned")
            .get_or_insert_with(|| {
                Server::start(self.address, move |client| {
                    forward(client, upstream, hanging.clone())
                })
            });
    }
}

async fn forward(
    mut client: TcpStream,
    upstream: SocketAddr,
    mut hanging: watch::Receiver<bool>,
) -> io::Result<()> {
    let mut copy = std::pin::pin!(async {
        let mut server = TcpStream::connect(upstream).await?;
        server.set_nodelay(true)?;
        copy_bidirectional(&mut client, &mut server).await.map(drop)
    });
    loop {
        let paused = *hanging.borrow_and_update();
        tokio::select! {
            biased;
            changed = hanging.changed() => if changed.is_err() { pending::<()>().await },
            result = &mut copy, if !paused => return result,
        }
    }
}

/// The API server's `HTTPS_PROXY`. A call to a webhook's Service arrives here and goes to the
/// loopback address that a test gave for it, or nowhere.
pub(crate) struct ServiceNetwork {
    pub(crate) address: SocketAddr,
    routes: Routes,
    _server: Server,
}

type Routes = Arc<Mutex<HashMap<String, SocketAddr>>>;

impl ServiceNetwork {
    pub(crate) fn start() -> Self {
        let (address, routes) = (loopback(free_port()), Routes::default());
        let shared = routes.clone();
        let _server = Server::start(address, move |client| tunnel(client, shared.clone()));
        Self {
            address,
            routes,
            _server,
        }
    }

    pub(crate) fn route(&self, host: String, target: SocketAddr) {
        self.routes
            .lock()
            .expect("not poisoned")
            .insert(host, target);
    }
}

async fn tunnel(client: TcpStream, routes: Routes) -> io::Result<()> {
    let mut client = BufReader::new(client);
    let mut head = String::new();
    while client.read_line(&mut head).await? > "\r\n".len() {}
    // CONNECT HOST:PORT HTTP/1.1
    let host = head.split([' ', ':']).nth(1).unwrap_or_default();
    let target = routes.lock().expect("not poisoned").get(host).copied();
    let Some(target) = target else {
        return client
            .write_all(b"HTTP/1.1 503 no endpoints available\r\n\r\n")
            .await;
    };
    let mut server = TcpStream::connect(target).await?;
    client.write_all(b"HTTP/1.1 200 OK\r\n\r\n").await?;
    copy_bidirectional(&mut client, &mut server).await.map(drop)
}

/// Serves connections until it is dropped, which closes them and the port.
struct Server(Option<JoinHandle<()>>);

impl Server {
    fn start<F>(address: SocketAddr, serve: impl Fn(TcpStream) -> F + Send + 'static) -> Self
    where
        F: Future<Output = io::Result<()>> + Send + 'static,
    {
        let listener = run(TcpListener::bind(address)).expect("listen on a reserved port");
        Self(Some(RUNTIME.spawn(async move {
            let mut connections = JoinSet::new();
            loop {
                if let Ok((client, _)) = listener.accept().await {
                    client.set_nodelay(true).ok();
                    connections.spawn(serve(client));
                }
                while connections.try_join_next().is_some() {}
            }
        })))
    }
}

impl Drop for Server {
    fn drop(&mut self) {
        if let Some(task) = self.0.take() {
            task.abort();
            run(task).ok();
        }
    }
}
