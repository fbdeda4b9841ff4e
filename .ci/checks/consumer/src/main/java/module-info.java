module example {
    requires io.asyncio.netty;
    requires org.bouncycastle.pkix;
}
