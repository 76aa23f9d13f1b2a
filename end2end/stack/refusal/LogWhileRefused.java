import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.clients.admin.AdminClientConfig;
import org.apache.kafka.clients.admin.ScramCredentialInfo;
import org.apache.kafka.clients.admin.ScramMechanism;
import org.apache.kafka.clients.admin.UserScramCredentialUpsertion;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Logs as a user that Kafka does not know, creates that user once the jar has complained, and ends when
 * its standard input does. Arguments: BROKERS USER PASSWORD
 */
public final class LogWhileRefused {
  private static final Logger LOG = LoggerFactory.getLogger("refused");

  public static void main(String[] args) throws Exception {
    for (int number = 0; number < 100; number++) {
      LOG.info("Line {} of {}", number, args[1]);
    }
    Path ownLog = Path.of(System.getProperty("log.file"));
    while (!Files.readString(ownLog).contains("Cannot send log lines")) {
      Thread.sleep(100);
    }
    try (Admin admin = Admin.create(Map.of(AdminClientConfig.BOOTSTRAP_SERVERS_CONFIG, args[0]))) {
      ScramCredentialInfo scram = new ScramCredentialInfo(ScramMechanism.SCRAM_SHA_512, 4096);
      admin.alterUserScramCredentials(List.of(new UserScramCredentialUpsertion(args[1], scram, args[2]))).all().get();
    }
    System.in.readAllBytes();
  }
}
