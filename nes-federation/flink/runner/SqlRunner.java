import java.time.LocalDateTime;
import java.time.ZoneOffset;
import org.apache.flink.table.annotation.DataTypeHint;
import org.apache.flink.table.api.EnvironmentSettings;
import org.apache.flink.table.api.TableEnvironment;
import org.apache.flink.table.functions.ScalarFunction;

/**
 * Lets Flink's REST API take SQL, which it otherwise does only through a gateway. The arguments are
 * settings as KEY=VALUE, then "--", and then the statements. The last of those starts the job.
 */
public final class SqlRunner {
  private SqlRunner() {}

  /** Flink's own functions give whole seconds. */
  public static final class EpochMillis extends ScalarFunction {
    private static final long serialVersionUID = 1;

    public Long eval(@DataTypeHint("TIMESTAMP(3)") LocalDateTime time) {
      return time == null ? null : time.toInstant(ZoneOffset.UTC).toEpochMilli();
    }
  }

  public static void main(String[] arguments) {
    TableEnvironment tables = TableEnvironment.create(EnvironmentSettings.inStreamingMode());
    tables.createTemporarySystemFunction("EPOCH_MILLIS", EpochMillis.class);
    int next = 0;
    for (; !arguments[next].equals("--"); next++) {
      String[] setting = arguments[next].split("=", 2);
      tables.getConfig().set(setting[0], setting[1]);
    }
    while (++next < arguments.length) {
      tables.executeSql(arguments[next]);
    }
  }
}
