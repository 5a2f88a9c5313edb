import { createHash } from 'node:crypto';
import { chmodSync, mkdirSync, readdirSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { onTestFinished } from 'vitest';
import { answers, debianPackages, freePort, serverFolder, startServer } from './support/install.js';

export const OWNER = 'ops:password-for-tests';

async function newSite() {
  const folder = serverFolder('dav');
  const port = await freePort();
  const origin = `http://127.0.0.1:${port}`;
  for (const name of ['dav', 'dav/board', 'tmp']) {
    mkdirSync(join(folder, name));
    chmodSync(join(folder, name), 0o777);
  }
  onTestFinished(() => rmSync(folder, { recursive: true, force: true }));
  const entries = () => readdirSync(join(folder, 'dav/board')).filter((name) => name !== '.DAV');
  return { folder, port, origin, url: `${origin}/board/`, entries };
}

/** A real nginx with one shared folder, `/board/`, whose rules can be changed as an operator would. */
export async function davServer(rules: string) {
  debianPackages('nginx', 'libnginx-mod-http-dav-ext');
  const { folder, port, origin, ...site } = await newSite();
  writeFileSync(join(folder, 'users'), `${OWNER.replace(':', ':{PLAIN}')}\n`);
  const temporary = ['client_body', 'proxy', 'fastcgi', 'uwsgi', 'scgi'].map(
    (kind) => `${kind}_temp_path tmp/${kind};`,
  );

  function start(rules: string) {
    writeFileSync(
      join(folder, 'nginx.conf'),
      `load_module /usr/lib/nginx/modules/ngx_http_dav_ext_module.so;
      daemon off;
      pid nginx.pid;
      events {}
      http {
        access_log access.log;
        dav_ext_lock_zone zone=locks:1m;
        auth_basic_user_file users;
        ${temporary.join('\n')}
        server {
          listen 127.0.0.1:${port};
          root dav;
          location / { ${rules} }
          location = /ready { access_log off; return 204; }
        }
      }`,
    );
    const args = ['-p', folder, '-e', 'stderr', '-c', 'nginx.conf'];
    return startServer({ command: '/usr/sbin/nginx', args, isReady: answers(`${origin}/ready`) });
  }

  let server = await start(rules);
  onTestFinished(() => server.stop());
  return {
    ...site,
    origin,
    accessLog: join(folder, 'access.log'),
    async change(rules: string) {
      await server.stop();
      server = await start(rules);
    },
  };
}

/** A real Apache with the same folder. Unlike nginx, it keeps properties. */
export async function apacheServer(rules: string) {
  debianPackages('apache2-bin');
  const { folder, port, origin, ...site } = await newSite();
  const [user, password] = OWNER.split(':');
  writeFileSync(join(folder, 'users'), `${user}:{SHA}${createHash('sha1').update(password).digest('base64')}\n`);
  const modules = 'mpm_event authn_core authn_file authz_core authz_user auth_basic dav dav_fs autoindex'.split(' ');
  writeFileSync(
    join(folder, 'httpd.conf'),
    `${modules.map((name) => `LoadModule ${name}_module /usr/lib/apache2/modules/mod_${name}.so`).join('\n')}
    ServerName 127.0.0.1
    Listen 127.0.0.1:${port}
    User nobody
    Group nogroup
    PidFile httpd.pid
    ErrorLog error.log
    DocumentRoot dav
    DavLockDB tmp/locks
    <Directory ${folder}/dav>
      Dav On
      Options Indexes
      AuthType Basic
      AuthName dav
      AuthUserFile users
      ${rules}
    </Directory>`,
  );
  // Apache signals its whole process group when it stops, so it gets one of its own.
  const args = ['/usr/sbin/apache2', '-d', folder, '-f', 'httpd.conf', '-DFOREGROUND'];
  const server = await startServer({ command: 'setsid', args, isReady: async () => Boolean(await fetch(origin)) });
  onTestFinished(() => server.stop());
  return site;
}
