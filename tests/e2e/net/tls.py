"""A certificate authority of the test's own, and TLS in front of a server."""

import datetime
import select
import socket
import ssl

from cryptography import x509
from cryptography.hazmat.primitives import hashes, serialization
from cryptography.hazmat.primitives.asymmetric import ec

from support.sockets import Listener


class Identity:
    """A key and its certificate, both in `path`. Without an issuer it signs itself."""

    def __init__(self, path, name, issuer=None, days=(-1, 1)):
        self.path, self.key = path, ec.generate_private_key(ec.SECP256R1())
        self.name = x509.Name([x509.NameAttribute(x509.NameOID.COMMON_NAME, name)])
        now = datetime.datetime.now(datetime.timezone.utc)
        start, end = (now + datetime.timedelta(days=offset) for offset in days)
        certificate = (
            x509.CertificateBuilder(
                (issuer or self).name, self.name, self.key.public_key(), x509.random_serial_number()
            )
            .not_valid_before(start)
            .not_valid_after(end)
            .add_extension(x509.BasicConstraints(issuer is None, None), critical=True)
            .add_extension(x509.SubjectAlternativeName([x509.DNSName(name)]), critical=False)
            .sign((issuer or self).key, hashes.SHA256())
        )
        pem = serialization.Encoding.PEM
        plain = (serialization.PrivateFormat.PKCS8, serialization.NoEncryption())
        path.write_bytes(certificate.public_bytes(pem) + self.key.private_bytes(pem, *plain))


class TlsFront:
    """Passes what it decrypts on to `port`, and keeps a copy in `heard`."""

    def __init__(self, port, identity):
        self.identity, self.heard, self.connections = identity, b"", 0
        self._target = ("127.0.0.1", port)
        self._listener = Listener(self._serve)
        self.port = self._listener.port
        self.url = f"https://localhost:{self.port}"

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self._listener.close()

    def _serve(self, connection):
        self.connections += 1
        context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
        context.load_cert_chain(self.identity.path)
        with context.wrap_socket(connection, server_side=True) as client:
            with socket.create_connection(self._target) as server:
                while self._pass_on(client, server):
                    pass

    def _pass_on(self, client, server):
        """One thread serves both directions, since a TLS socket cannot be shared."""
        source = client if client.pending() else select.select([client, server], [], [])[0][0]
        data = source.recv(1 << 16)
        if source is client:
            self.heard += data
        (server if source is client else client).sendall(data)
        return data
