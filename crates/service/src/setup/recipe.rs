//! Ready settings for Flink, made from the files that the jar is tested with.

use logvane_model::{Error, Platform, Recipe, RecipeFile, RecipeRequest, Result, Route};

use crate::{Caller, Right, Service};

impl Service {
    pub async fn recipe(&self, caller: &Caller, request: RecipeRequest) -> Result<Recipe> {
        caller.require(Right::Read)?;
        let RecipeRequest { platform, route, cluster, url } = request;
        if [&cluster, &url].into_iter().flatten().any(|text| text.contains(char::is_control)) {
            return Err(Error::invalid("the cluster's name and the URL must each be one line of text"));
        }
        let (log4j, jars): (_, &[&str]) = match route {
            Route::Direct => (include_str!("../../../../plugin/log4j/direct.properties"), &[JAR]),
            Route::Kafka => (include_str!("../../../../plugin/log4j/kafka.properties"), &[JAR, KAFKA_CLIENT]),
            Route::KafkaNoJar => {
                (include_str!("../../../../plugin/log4j/kafka-no-jar.properties"), &[KAFKA_CLIENT])
            }
            Route::Keyed => (include_str!("../../../../plugin/log4j/keyed.properties"), &[JAR]),
        };
        // Flume would make rows of no use from other layouts in its topic, so any other comes first.
        let topics = self.0.kafka.lock().as_ref().map(|kafka| kafka.topics().to_vec()).unwrap_or_default();
        let topic =
            topics.iter().max_by_key(|topic| *topic != "_log_flink").map_or("flink-logs", String::as_str);
        let log4j = log4j
            .replace("@KAFKA_BROKERS@", self.0.brokers.as_deref().unwrap_or("kafka:9092"))
            .replace("@KAFKA_TOPIC@", topic);

        // Containers log to the console, with a file of its own.
        let log4j_file =
            if platform == Platform::Kubernetes { "log4j-console.properties" } else { "log4j.properties" };
        let mut files = vec![RecipeFile { path: format!("conf/{log4j_file}"), text: log4j }];
        if jars.contains(&JAR) {
            let quoted = |text: &str| format!("'{}'", text.replace('\'', "''"));
            let text = format!(
                "logvane.url: {}\nlogvane.cluster: {}\n\
                 # Where Logvane needs tokens: logvane token create NAME --role agent\n# logvane.token: lv_...\n",
                quoted(url.as_deref().unwrap_or("http://logvane:8090")),
                quoted(cluster.as_deref().unwrap_or("flink")),
            );
            files.push(RecipeFile { path: "conf/config.yaml".into(), text });
        }
        Ok(Recipe { jars: jars.iter().copied().map(Into::into).collect(), files })
    }
}

const JAR: &str = "logvane-flink.jar";
const KAFKA_CLIENT: &str = "kafka-clients.jar";
