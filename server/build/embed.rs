//! Compresses each file, and writes the constants that `src/site/assets.rs` includes.

use std::{
    fs,
    hash::{DefaultHasher, Hasher},
    io::Write,
};

use anyhow::Result;
use flate2::{Compression, write::GzEncoder};

use crate::Build;

pub struct Asset {
    pub constant: &'static str,
    pub extension: &'static str,
    pub content_type: &'static str,
    pub bytes: Vec<u8>,
}

pub fn write(build: &Build, assets: &[Asset]) -> Result<()> {
    let mut source = String::new();
    for Asset { constant, extension, content_type, bytes } in assets {
        let mut hasher = DefaultHasher::new();
        hasher.write(bytes);
        let name = format!("logvane-{:016x}.{extension}", hasher.finish());
        source +=
            &format!("static {constant}: Asset = Asset {{ name: {name:?}, content_type: {content_type:?},");
        for (form, bytes) in
            [("plain", bytes), ("gzip", &gzip(build, bytes)?), ("brotli", &brotli(build, bytes)?)]
        {
            let file = format!("{extension}.{form}");
            fs::write(build.out_dir.join(&file), bytes)?;
            source += &format!(" {form}: include_bytes!({file:?}),");
        }
        source += " };\n";
    }
    Ok(fs::write(build.out_dir.join("assets.rs"), source)?)
}

fn gzip(build: &Build, bytes: &[u8]) -> Result<Vec<u8>> {
    let level = if build.is_release { Compression::best() } else { Compression::fast() };
    let mut encoder = GzEncoder::new(Vec::new(), level);
    encoder.write_all(bytes)?;
    Ok(encoder.finish()?)
}

fn brotli(build: &Build, mut bytes: &[u8]) -> Result<Vec<u8>> {
    let quality = if build.is_release { 11 } else { 1 };
    let settings = brotli::enc::BrotliEncoderParams { quality, ..Default::default() };
    let mut compressed = Vec::new();
    brotli::BrotliCompress(&mut bytes, &mut compressed, &settings)?;
    Ok(compressed)
}
