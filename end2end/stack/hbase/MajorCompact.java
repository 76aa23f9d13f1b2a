import java.io.IOException;
import org.apache.hadoop.hbase.TableName;
import org.apache.hadoop.hbase.client.Admin;
import org.apache.hadoop.hbase.client.CompactionState;
import org.apache.hadoop.hbase.client.Connection;
import org.apache.hadoop.hbase.client.ConnectionFactory;

/** Rewrites the named table without its deleted rows. Thrift1's call of this name is a minor one. */
public final class MajorCompact {
  public static void main(String[] args) throws IOException, InterruptedException {
    TableName name = TableName.valueOf(args[0]);
    try (Connection connection = ConnectionFactory.createConnection();
        Admin admin = connection.getAdmin()) {
      admin.flush(name);
      // Beside a running compaction it would get only some of the files.
      awaitCompactions(admin, name);
      admin.majorCompact(name);
      awaitCompactions(admin, name);
    }
  }

  private static void awaitCompactions(Admin admin, TableName name)
      throws IOException, InterruptedException {
    do {
      Thread.sleep(2000);
    } while (admin.getCompactionState(name) != CompactionState.NONE);
  }
}
