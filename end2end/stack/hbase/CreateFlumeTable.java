import java.io.IOException;
import java.util.List;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.hbase.HBaseConfiguration;
import org.apache.hadoop.hbase.HConstants;
import org.apache.hadoop.hbase.NamespaceDescriptor;
import org.apache.hadoop.hbase.TableName;
import org.apache.hadoop.hbase.client.Admin;
import org.apache.hadoop.hbase.client.ColumnFamilyDescriptorBuilder;
import org.apache.hadoop.hbase.client.Connection;
import org.apache.hadoop.hbase.client.ConnectionFactory;
import org.apache.hadoop.hbase.client.Get;
import org.apache.hadoop.hbase.client.Table;
import org.apache.hadoop.hbase.client.TableDescriptorBuilder;

/** Waits for HBase and creates the named table with its namespace, which Thrift1 cannot do. */
public final class CreateFlumeTable {
  public static void main(String[] args) throws IOException {
    TableName name = TableName.valueOf(args[0]);
    String namespace = name.getNamespaceAsString();

    // The default back-off soon reaches ten seconds, most of it spent after the master is up.
    Configuration configuration = HBaseConfiguration.create();
    configuration.setInt(HConstants.HBASE_CLIENT_PAUSE, 10);
    configuration.setInt(HConstants.HBASE_CLIENT_RETRIES_NUMBER, 200);

    try (Connection connection = ConnectionFactory.createConnection(configuration);
        Admin admin = connection.getAdmin()) {
      if (!List.of(admin.listNamespaces()).contains(namespace)) {
        admin.createNamespace(NamespaceDescriptor.create(namespace).build());
      }
      if (!admin.tableExists(name)) {
        admin.createTable(
            TableDescriptorBuilder.newBuilder(name)
                .setColumnFamily(ColumnFamilyDescriptorBuilder.of("logInfo"))
                .build());
      }
      // After a restart the table exists some time before it can be read.
      try (Table table = connection.getTable(name)) {
        table.exists(new Get(new byte[] {0}));
      }
    }
  }
}
