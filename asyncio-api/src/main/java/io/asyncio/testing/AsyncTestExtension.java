package io.asyncio.testing;

import io.asyncio.internal.log.Failures;
import java.lang.reflect.Method;
import org.jspecify.annotations.Nullable;
import org.junit.jupiter.api.extension.ExtensionContext;
import org.junit.jupiter.api.extension.InvocationInterceptor;
import org.junit.jupiter.api.extension.ReflectiveInvocationContext;

/** Carries out {@link AsyncTest}. */
final class AsyncTestExtension implements InvocationInterceptor {
    @Override
    public void interceptTestMethod(
            Invocation<@Nullable Void> test, ReflectiveInvocationContext<Method> method, ExtensionContext context)
            throws Exception {
        VirtualLoop.run(() -> {
            try {
                test.proceed();
            } catch (Throwable failure) {
                throw Failures.rethrow(failure);
            }
        });
    }
}
