import com.sun.net.httpserver.HttpExchange;
import com.sun.net.httpserver.HttpServer;
import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.File;
import java.io.OutputStream;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.fs.Path;
import org.apache.hadoop.fs.SafeModeAction;
import org.apache.hadoop.fs.permission.FsPermission;
import org.apache.hadoop.hdfs.DistributedFileSystem;
import org.apache.hadoop.hdfs.HdfsConfiguration;
import org.apache.hadoop.hdfs.MiniDFSCluster;
import org.apache.hadoop.hdfs.MiniDFSNNTopology;
import org.apache.hadoop.io.compress.CompressionCodec;
import org.apache.hadoop.io.compress.CompressionCodecFactory;
import org.apache.hadoop.security.UserGroupInformation;

/** Runs the cluster of hdfs.sh. On a port of its own, tests give the orders that the Go client has no call for. */
public final class HdfsCluster {
  private final Configuration conf = new HdfsConfiguration();
  private final MiniDFSCluster cluster;
  private int active = 0;

  /** The arguments are the folder, the two name nodes' ports, and the port for orders. */
  public static void main(String[] args) throws Exception {
    // A name node that has failed to start leaves threads behind.
    Thread.currentThread().setUncaughtExceptionHandler((thread, fault) -> {
      fault.printStackTrace();
      Runtime.getRuntime().halt(1);
    });
    UserGroupInformation.setLoginUser(UserGroupInformation.createRemoteUser("hdfs"));
    HdfsCluster running = new HdfsCluster(new File(args[0]), Integer.parseInt(args[1]), Integer.parseInt(args[2]));
    HttpServer orders = HttpServer.create(new InetSocketAddress(InetAddress.getLoopbackAddress(), Integer.parseInt(args[3])), 0);
    orders.createContext("/", running::answer);
    orders.start();
  }

  private HdfsCluster(File folder, int firstPort, int secondPort) throws Exception {
    conf.set("hadoop.tmp.dir", folder + "-tmp");
    // The mini cluster empties a shared folder of its own choice at each start.
    conf.set("dfs.namenode.shared.edits.dir", "file://" + folder + "-edits");
    conf.set("dfs.heartbeat.interval", "1");
    conf.set("dfs.namenode.safemode.extension", "0");
    conf.set("dfs.ha.tail-edits.period", "1");
    conf.set("dfs.ha.log-roll.period", "-1");
    conf.set("dfs.ls.limit", "100");
    conf.set("dfs.datanode.directoryscan.interval", "-1");
    conf.set("dfs.block.scanner.volume.bytes.per.second", "0");
    MiniDFSNNTopology topology = new MiniDFSNNTopology().addNameservice(new MiniDFSNNTopology.NSConf("weir")
        .addNN(new MiniDFSNNTopology.NNConf("nn1").setIpcPort(firstPort))
        .addNN(new MiniDFSNNTopology.NNConf("nn2").setIpcPort(secondPort)));
    cluster = new MiniDFSCluster.Builder(conf, folder).nnTopology(topology).numDataNodes(2).storagesPerDatanode(1)
        .manageNameDfsSharedDirs(false).waitSafeMode(false).format(!folder.exists()).build();
    cluster.transitionToActive(active);
    cluster.waitActive();
    while (files().isInSafeMode()) {
      Thread.sleep(100);
    }
    files().setPermission(new Path("/"), new FsPermission((short) 0777));
  }

  private DistributedFileSystem files() throws Exception {
    return cluster.getFileSystem(active);
  }

  private void answer(HttpExchange exchange) throws java.io.IOException {
    int status = 200;
    byte[] reply;
    try {
      reply = obey(exchange.getRequestURI().getPath(), exchange.getRequestURI().getQuery(), exchange.getRequestBody().readAllBytes());
    } catch (Exception fault) {
      status = 500;
      reply = fault.toString().getBytes();
    }
    exchange.sendResponseHeaders(status, 0);
    exchange.getResponseBody().write(reply);
    exchange.close();
  }

  private byte[] obey(String order, String argument, byte[] body) throws Exception {
    ByteArrayOutputStream reply = new ByteArrayOutputStream();
    switch (order) {
      case "/ready" -> files().getStatus();
      case "/safemode" -> files().setSafeMode(SafeModeAction.valueOf(argument));
      case "/failover" -> {
        cluster.transitionToStandby(active);
        active = 1 - active;
        cluster.transitionToActive(active);
      }
      case "/quota" -> files().setQuota(new Path(argument), 1, Long.MAX_VALUE);
      case "/erasure" -> files().setErasureCodingPolicy(new Path(argument), "RS-6-3-1024k");
      case "/damage" -> cluster.corruptBlockOnDataNodes(files().getClient().getLocatedBlocks(argument, 0).get(0).getBlock());
      case "/compress" -> {
        try (OutputStream packed = codec(argument).createOutputStream(reply)) {
          packed.write(body);
        }
      }
      case "/decompress" -> codec(argument).createInputStream(new ByteArrayInputStream(body)).transferTo(reply);
      default -> throw new IllegalArgumentException("no such order: " + order);
    }
    return reply.toByteArray();
  }

  private CompressionCodec codec(String filename) {
    return new CompressionCodecFactory(conf).getCodec(new Path(filename));
  }
}
