//! A cluster behind a proxy that wants a token and has a certificate from a private authority.

use std::sync::Arc;

use axum::http::{HeaderMap, StatusCode};
use logvane_model::ClusterAddress;
use rcgen::{BasicConstraints, CertificateParams, CertifiedIssuer, IsCa, KeyPair};
use rustls::{ServerConfig, pki_types::PrivatePkcs8KeyDer};
use tokio::net::TcpStream;
use tokio_rustls::TlsAcceptor;

use crate::*;

/// Returns its URL, and the authority's certificate.
async fn behind_tls(plain: String) -> (String, String) {
    logvane_flink::install_tls();
    let provider = rustls::crypto::CryptoProvider::get_default().unwrap().clone();
    let mut authority = CertificateParams::default();
    authority.is_ca = IsCa::Ca(BasicConstraints::Unconstrained);
    authority.distinguished_name.push(rcgen::DnType::CommonName, "A private authority");
    let authority = CertifiedIssuer::self_signed(authority, KeyPair::generate().unwrap()).unwrap();
    let key = KeyPair::generate().unwrap();
    let certificate =
        CertificateParams::new(["127.0.0.1".into()]).unwrap().signed_by(&key, &authority).unwrap();
    let config = ServerConfig::builder_with_provider(provider)
        .with_safe_default_protocol_versions()
        .unwrap()
        .with_no_client_auth();
    let config = config
        .with_single_cert(vec![certificate.into()], PrivatePkcs8KeyDer::from(key.serialize_der()).into());
    let (acceptor, listener) =
        (TlsAcceptor::from(Arc::new(config.unwrap())), TcpListener::bind("127.0.0.1:0").await.unwrap());
    let url = format!("https://{}", listener.local_addr().unwrap());
    tokio::spawn(async move {
        while let Ok((socket, _)) = listener.accept().await {
            let (Ok(mut outer), Ok(mut inner)) =
                (acceptor.accept(socket).await, TcpStream::connect(&plain).await)
            else {
                continue;
            };
            tokio::spawn(async move { tokio::io::copy_bidirectional(&mut outer, &mut inner).await });
        }
    });
    (url, authority.pem())
}

#[tokio::test]
async fn each_missing_setting_is_named_and_no_secret_is() {
    let config = async |headers: HeaderMap| match headers.get("authorization") {
        Some(value) if value == "Bearer hunter2==" => Ok(captured("2.3/config")),
        _ => Err(StatusCode::UNAUTHORIZED),
    };
    let (url, ca) = behind_tls(serve(Router::new().route("/config", get(config))).await).await;
    let version = async |token: &str, ca: Option<&str>| {
        let address = ClusterAddress { url: url.clone(), token: Some(token.into()), ca: ca.map(Into::into) };
        async { Client::of(&address)?.version().await }.await.unwrap_or_else(|error| error.to_string())
    };
    assert_eq!(version("hunter2==\n", Some(&ca.replace('\n', "\r\n"))).await, "2.3.0");
    for (token, ca, remedy) in [
        ("hunter2==", None, "--flink-ca"),
        ("hunter2==", Some("not PEM"), "BEGIN CERTIFICATE"),
        ("hunter2", Some(&*ca), "--flink-token"),
        ("hunter2\nx", Some(&*ca), "one line"),
    ] {
        let error = version(token, ca).await;
        assert!(error.contains(remedy) && !error.contains("hunter2"), "{error}");
    }
}
