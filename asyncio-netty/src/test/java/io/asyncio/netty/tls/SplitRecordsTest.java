package io.asyncio.netty.tls;

import static io.asyncio.Asyncio.toThread;
import static io.asyncio.netty.tls.TlsKit.SERVER;
import static io.asyncio.netty.tls.TlsKit.blockingClient;
import static io.asyncio.netty.tls.TlsKit.echoServer;
import static io.asyncio.netty.tls.TlsKit.run;
import static org.junit.jupiter.api.Assertions.assertArrayEquals;

import io.asyncio.netty.IoBackend;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.net.Socket;
import java.util.Random;
import javax.net.ssl.SSLSocket;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** A loop's connections share their read buffers, so a part of a record must survive what the others read meanwhile. */
final class SplitRecordsTest {
    @ParameterizedTest
    @EnumSource
    void halfARecordOutlastsTheReadsOfOthers(IoBackend backend) throws Exception {
        run(backend, () -> {
            int port = echoServer(SERVER).port();
            toThread(() -> {
                Random random = new Random(7);
                try (Splitter first = new Splitter(port);
                        Splitter second = new Splitter(port);
                        Splitter steady = new Splitter(port)) {
                    for (int round = 0; round < 60; round++) {
                        int longest = round % 10 == 9 ? 20_000 : 1500;
                        first.sendAPart(random, longest);
                        steady.echo(random, longest);
                        second.sendAPart(random, longest);
                        steady.echo(random, longest);
                        first.finish();
                        steady.echo(random, longest);
                        second.finish();
                    }
                }
            });
        });
    }

    /** A client that can stop sending within a record. */
    private static final class Splitter extends Socket {
        private final SSLSocket tls;
        private ByteArrayOutputStream held;
        private byte[] message;
        private int sent;

        Splitter(int port) throws Exception {
            super("127.0.0.1", port);
            setTcpNoDelay(true);
            tls = blockingClient(this, "TLSv1.3");
        }

        @Override
        public OutputStream getOutputStream() throws IOException {
            OutputStream wire = super.getOutputStream();
            return new OutputStream() {
                @Override
                public void write(int one) throws IOException {
                    write(new byte[] {(byte) one});
                }

                @Override
                public void write(byte[] data, int offset, int length) throws IOException {
                    (held != null ? held : wire).write(data, offset, length);
                }
            };
        }

        void sendAPart(Random random, int longest) throws IOException {
            message = new byte[1 + random.nextInt(longest)];
            random.nextBytes(message);
            held = new ByteArrayOutputStream();
            tls.getOutputStream().write(message);
            sent = 1 + random.nextInt(held.size() - 1);
            super.getOutputStream().write(held.toByteArray(), 0, sent);
        }

        void finish() throws IOException {
            super.getOutputStream().write(held.toByteArray(), sent, held.size() - sent);
            held = null;
            assertArrayEquals(message, tls.getInputStream().readNBytes(message.length));
        }

        void echo(Random random, int longest) throws IOException {
            sendAPart(random, longest);
            finish();
        }
    }
}
