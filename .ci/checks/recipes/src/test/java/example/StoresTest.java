package example;

import static io.asyncio.Asyncio.await;
import static io.asyncio.Asyncio.toThread;
import static io.asyncio.Asyncio.waitFor;
import static org.junit.jupiter.api.Assertions.assertEquals;

import io.asyncio.Asyncio;
import io.lettuce.core.RedisClient;
import io.lettuce.core.api.async.RedisAsyncCommands;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.nio.file.Path;
import java.time.Duration;
import javax.sql.DataSource;
import org.h2.jdbcx.JdbcDataSource;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

final class StoresTest {
    static String remember(RedisAsyncCommands<String, String> redis) throws Exception {
        await(redis.set("greeting", "hello"));
        return waitFor(redis.get("greeting"), Duration.ofSeconds(5));
    }

    static int count(DataSource database) throws Exception {
        return toThread(() -> {
            try (var connection = database.getConnection();
                    var rows = connection.createStatement().executeQuery("select count(*) from orders")) {
                rows.next();
                return rows.getInt(1);
            }
        });
    }

    @Test
    void lettuce(@TempDir Path directory) throws Exception {
        int port;
        try (ServerSocket free = new ServerSocket(0, 1, InetAddress.getLoopbackAddress())) {
            port = free.getLocalPort();
        }
        Process server = new ProcessBuilder("redis-server", "--bind", "127.0.0.1", "--port", "" + port)
                .directory(directory.toFile())
                .start();
        try (RedisClient client = RedisClient.create("redis://127.0.0.1:" + port)) {
            server.inputReader().lines().filter(line -> line.contains("Ready to accept")).findFirst().orElseThrow();
            var redis = client.connect().async();
            assertEquals("hello", Asyncio.run(() -> remember(redis)));
        } finally {
            server.destroyForcibly().waitFor();
        }
    }

    @Test
    void jdbc() throws Exception {
        JdbcDataSource database = new JdbcDataSource();
        database.setURL("jdbc:h2:mem:;INIT=create table orders as select * from system_range(1, 3)");
        assertEquals(3, Asyncio.run(() -> count(database)));
    }
}
